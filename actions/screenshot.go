package actions

import (
	"context"
	"fmt"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Screenshot pictures the page.
type Screenshot struct {
	Within string `json:"within,omitempty" jsonschema:"Only this section or dialog, by its title"`
	Marks  bool   `json:"marks,omitempty" jsonschema:"Draw each field's caption on it"`
}

// Image is a PNG.
type Image struct {
	PNG   []byte `json:"-"`
	Bytes int    `json:"bytes"`
}

// Text implements Result.
func (i *Image) Text() string { return fmt.Sprintf("PNG, %d bytes", i.Bytes) }

// Do implements Action.
func (a Screenshot) Do(ctx context.Context, t *Tab) (Result, error) {
	if t.rules.Withholds() {
		return nil, fault.New(fault.Denied, "a picture would show what your role may not see").WithHint("Use read_page.")
	}
	var png []byte
	err := t.look(ctx, func(ctx context.Context) error {
		area, err := t.areaOf(ctx, t.site.Caption(a.Within))
		if err != nil {
			return err
		}
		if a.Marks {
			mark := func(on bool) error {
				return t.eachWorld(ctx, func(world *browser.World) error { return tell(ctx, world, "mark", map[string]bool{"on": on}) })
			}
			defer func() { _ = mark(false) }() // they go with the document if this fails
			if err := mark(true); err != nil {
				return err
			}
		}
		png, err = t.page.Screenshot(ctx, area)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Image{PNG: png, Bytes: len(png)}, nil
}

func (t *Tab) areaOf(ctx context.Context, within string) (*browser.Area, error) {
	if within == "" {
		return nil, nil
	}
	const margin = 8
	boxes, err := gather[struct{ Left, Top, Right, Bottom float64 }](ctx, t, "areaOf", map[string]string{"within": within})
	if err != nil {
		return nil, err
	}
	box, view := boxes[0].value, t.site.Browser
	corner, err := boxes[0].world.InWindow(ctx, browser.Point{X: max(0, box.Left-margin), Y: max(0, box.Top-margin)})
	return &browser.Area{
		Point: corner,
		Width: min(box.Right-box.Left+2*margin, float64(view.Width)-corner.X), Height: min(box.Bottom-box.Top+2*margin, float64(view.Height)-corner.Y),
	}, err
}
