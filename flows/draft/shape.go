package draft

import (
	"regexp"
	"slices"

	"github.com/erpclerk/erpclerk/actions"
)

// item is one step of the flow to be.
type item struct {
	actions.Step
	fills             []actions.Step
	commit, dismissed bool
	confirm           string // the button of a drawn "are you sure?"
}

var (
	saves    = regexp.MustCompile(`(?i)^(save|submit|post|create|store|book|speichern)\b|^(保\s*存|提\s*交|过账|暂存)|^Control\+s$`)
	confirms = regexp.MustCompile(`(?i)^(ok|yes|confirm|确\s*定|确\s*认|是)$`)
)

// group joins fills of one line, the clicks of a menu path, and a press with the answer to its question.
func group(trace []actions.Step) (items []item) {
	for _, step := range trace {
		var last *item
		if len(items) > 0 {
			last = &items[len(items)-1]
		}
		switch {
		case step.Kind == actions.Answered && last != nil:
			last.dismissed, last.Posted, last.After = step.Value != "true", step.Posted, step.After
		case step.Kind == actions.Answered:
		case step.Kind == actions.Clicked && last != nil && !last.Posted && saves.MatchString(last.Label) && last.Kind == actions.Clicked && confirms.MatchString(step.Label):
			last.confirm, last.Posted, last.After = step.Label, step.Posted, step.After
		case step.Menu && last != nil && last.Menu:
			last.Label += " > " + step.Label
		case step.Menu && (last == nil || last.Kind == actions.Navigated):
			items = append(items, item{Step: actions.Step{Kind: actions.Navigated, Label: step.Label, Menu: true}})
		case step.Kind == actions.Filled && last != nil && last.Kind == actions.Filled && last.Line == step.Line && last.Within == step.Within && last.Asked+last.Becomes+step.Becomes == "" && !startsAnother(*last, step):
			last.fills = append(slices.DeleteFunc(last.fills, func(other actions.Step) bool { return other.Label == step.Label }), step)
			last.Asked, last.Unsure = step.Asked, last.Unsure || step.Unsure
		default:
			step.Menu = false
			items = append(items, item{Step: step, fills: []actions.Step{step}})
		}
	}
	return items
}

// startsAnother tells the next line from a correction, where lines have no numbers.
func startsAnother(last item, step actions.Step) bool {
	return step.Line == 0 && step.Row != nil && last.Label == step.Label
}

// job marks the commits, and cuts the trace down to the work that led to them.
func job(items []item) []item {
	posts := func(one item) bool { return one.Posted && (one.Kind == actions.Clicked || one.Kind == actions.Pressed) }
	last := lastIndex(items, func(one item) bool {
		return posts(one) && (saves.MatchString(one.Label) && one.Kind == actions.Clicked || saves.MatchString(one.Value))
	})
	if last < 0 {
		// A post that a table was read after is a search.
		if last = lastIndex(items, posts); last >= 0 && slices.ContainsFunc(items[last:], func(one item) bool { return one.Kind == actions.ReadRows }) {
			last = -1
		}
	}
	end := len(items)
	if last >= 0 {
		// What is pressed right after a save, such as Submit, stores too.
		for end = last; end < len(items) && posts(items[end]) && (end == last || items[end].Row == nil && !items[end].Menu); end++ {
			items[end].commit = true
		}
	} else {
		last = len(items) - 1
	}
	start := max(0, lastIndex(items[:last+1], func(one item) bool { return one.Kind == actions.Navigated }))
	for i := start; i < last; i++ { // a dry run must stop at an earlier save too
		items[i].commit = posts(items[i]) && saves.MatchString(items[i].Label)
	}
	return items[start:end]
}

func lastIndex(items []item, fits func(item) bool) int {
	for i, one := range slices.Backward(items) {
		if fits(one) {
			return i
		}
	}
	return -1
}

// repeat is the steps that were done once for each line.
type repeat struct {
	start, end int
	rounds     [][]item
	// between is where the steps begin that come only between two lines, or -1.
	between int
}

func alike(a, b item) bool {
	return a.Kind == b.Kind && a.Label == b.Label && a.commit == b.commit && (a.Row == nil) == (b.Row == nil) && (a.Kind != actions.Pressed || a.Value == b.Value)
}

// findRepeat looks for a fill that comes again with the same steps between, or for one new line of a grid.
func findRepeat(items []item) *repeat {
	for start, first := range items {
		if first.Kind != actions.Filled {
			continue
		}
		length := 1 + slices.IndexFunc(items[start+1:], func(other item) bool { return alike(first, other) })
		if length == 0 && first.Row != nil && first.Row.New {
			if length = 1; start+1 < len(items) && items[start+1].Posted && !items[start+1].commit {
				length = 2
			}
		}
		body := items[start : start+length]
		if length == 0 || slices.ContainsFunc(body, func(one item) bool { return one.commit }) {
			continue
		}
		found := &repeat{start: start, end: start, between: -1}
		for found.between < 0 && found.end < len(items) && alike(first, items[found.end]) {
			same := 1
			for same < length && found.end+same < len(items) && alike(body[same], items[found.end+same]) {
				same++
			}
			if same < length {
				found.between = same
			}
			found.rounds, found.end = append(found.rounds, items[found.end:found.end+same]), found.end+same
		}
		// Lines that were entered in different ways are left as they are.
		if !slices.ContainsFunc(items[found.end:], func(other item) bool { return alike(first, other) }) {
			return found
		}
		return nil
	}
	return nil
}

// body is the first round, with every field that any round filled.
func (r *repeat) body() []item {
	body := slices.Clone(r.rounds[0])
	for _, round := range r.rounds[1:] {
		for at, one := range round {
			for _, fill := range one.fills {
				if !slices.ContainsFunc(body[at].fills, func(other actions.Step) bool { return other.Label == fill.Label }) {
					body[at].fills = append(slices.Clone(body[at].fills), fill)
				}
			}
		}
	}
	return body
}
