package actions

import (
	"context"
	"strconv"
	"time"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// maxWait is the longest wait that a caller may ask for.
const maxWait = 10 * time.Minute

// WaitFor waits for work that no action caused, such as a report that the ERP builds.
type WaitFor struct {
	Shown   string `json:"text,omitempty" jsonschema:"Wait until this text shows"`
	Gone    Scalar `json:"gone,omitempty" jsonschema:"Wait until this text is gone"`
	Timeout Scalar `json:"timeout,omitempty" jsonschema:"Such as 20s; a bare number is seconds. Default 30s"`
}

func (a WaitFor) limit(fallback time.Duration) (time.Duration, error) {
	if a.Timeout == "" {
		return fallback, nil
	}
	text := string(a.Timeout)
	if count, err := strconv.ParseFloat(text, 64); err == nil && count > maxWait.Seconds() {
		text += "ms" // too many to be seconds
	} else if err == nil {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 || limit > maxWait {
		return 0, fault.New(fault.InvalidInput, "timeout %q is not a time of up to %s", a.Timeout, maxWait).WithHint("Write it as 20s or 500ms.")
	}
	return limit, nil
}

// Do implements Action.
func (a WaitFor) Do(ctx context.Context, t *Tab) (Result, error) {
	shown, gone := t.site.Caption(a.Shown), t.site.Caption(string(a.Gone))
	switch a.Gone { // gone may also be a switch on text
	case "true":
		shown, gone = "", shown
	case "false":
		gone = ""
	}
	if shown == "" && gone == "" {
		return nil, fault.New(fault.InvalidInput, "give text or gone").WithHint("Other tools wait by themselves for what they cause.")
	}
	limit, err := a.limit(t.limit(ctx))
	if err != nil {
		return nil, err
	}
	return result(t.act(WithLimit(ctx, limit+t.site.Timeout), func(ctx context.Context, _ *Effect) error {
		deadline := time.Now().Add(limit)
		for {
			text, err := t.ShownText(ctx)
			switch {
			case t.page.Dialog() != nil:
				return nil
			case err != nil:
				return err
			case Mentions(text, shown) && (gone == "" || !Mentions(text, gone)):
				t.page.Begin() // the page's own polling meanwhile is not this call's doing
				return nil
			case time.Now().After(deadline) && Mentions(text, shown):
				return fault.New(fault.Timeout, "%q still shows after %s", gone, limit)
			case time.Now().After(deadline):
				return fault.New(fault.Timeout, "%q did not show within %s", shown, limit)
			}
			// An interruption is a change too.
			_ = t.eachWorld(ctx, func(world *browser.World) error { return world.Call(ctx, "nextChange", nil, nil) })
		}
	}))
}
