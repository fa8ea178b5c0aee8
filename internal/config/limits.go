package config

import "time"

// Limits bound the load on a site.
type Limits struct {
	Reads, Writes int           // at once
	Queue         int           // that may wait, of each
	TabIdle       time.Duration // after which a tab closes
	Rate          float64       // runs and navigations in a second
}

// Buttons are the captions that page tools may not simply press.
type Buttons struct {
	Forbid, Approve []string
}

func (r siteReader) limits(n Node) {
	count := func(n Node) int { return n.Count(1) }
	l := &r.Limits
	n.Read(Keys{"reads": Into(&l.Reads, count), "writes": Into(&l.Writes, count), "queue": Into(&l.Queue, count), "rate": Into(&l.Rate, Node.Rate),
		"tab_idle": Into(&l.TabIdle, Node.Duration)})
}

func (r siteReader) buttons(n Node) {
	n.Read(Keys{"forbid": Into(&r.Buttons.Forbid, Node.Texts), "approve": Into(&r.Buttons.Approve, Node.Texts)})
}
