package browser

import (
	"context"

	"github.com/chromedp/cdproto/page"
)

// Area is a rectangle of the window.
type Area struct {
	Point
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Screenshot returns a PNG of the newest window, or of an area of it.
func (p *Page) Screenshot(ctx context.Context, area *Area) ([]byte, error) {
	interrupt, err := p.interruption()
	if err != nil {
		return nil, err
	}
	w := p.top()
	params := page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatPng}
	if area != nil {
		view, err := w.viewport(ctx)
		if err != nil {
			return nil, err
		}
		params.Clip = &page.Viewport{X: area.X + view.PageX, Y: area.Y + view.PageY, Width: area.Width, Height: area.Height, Scale: 1}
	}
	var shot page.CaptureScreenshotResult
	err = send(w.session, page.CaptureScreenshot, params).wait(ctx, interrupt, &shot)
	return shot.Data, err
}

func (w *window) viewport(ctx context.Context) (*page.VisualViewport, error) {
	metrics, err := call(ctx, w.session, page.GetLayoutMetrics, none)
	return metrics.CSSVisualViewport, err
}
