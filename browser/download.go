package browser

import (
	"errors"
	"fmt"
	"path/filepath"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"github.com/erpclerk/erpclerk/internal/folder"
)

func (c *chromium) routeDownloads() {
	eachPage := func(change func(*Page)) {
		c.eachContext(func(owner *Context) {
			for _, p := range owner.openPages() {
				p.update(func() { change(p) })
			}
		})
	}
	on(c.conn.root, cdpbrowser.DownloadWillBegin, func(event cdpbrowser.EventDownloadWillBegin) {
		eachPage(func(p *Page) {
			for _, w := range p.windows {
				if f := w.frames[event.FrameID]; f != nil {
					f.loading = false // the navigation became this download
					p.downloads[event.GUID] = event.SuggestedFilename
					p.moves++
					if w != p.windows[0] && !w.hasPage { // it was opened only for this, and would stay blank
						w.closing = true
						w.close()
					}
				}
			}
		})
	})
	on(c.conn.root, cdpbrowser.DownloadProgress, func(event cdpbrowser.EventDownloadProgress) {
		if event.State != cdpbrowser.DownloadProgressStateInProgress {
			eachPage(func(p *Page) { p.finishDownload(event.GUID, event.State == cdpbrowser.DownloadProgressStateCompleted) })
		}
	})
}

// finishDownload runs under the page's mutex.
func (p *Page) finishDownload(id string, complete bool) {
	name, ours := p.downloads[id]
	if !ours {
		return
	}
	delete(p.downloads, id)
	path, err := "", errors.New("it was cut off")
	if complete {
		path, err = folder.Adopt(p.folder, filepath.Base(name), filepath.Join(p.context.profile.Downloads, id))
	}
	if err != nil {
		p.activity.Alerts = note(p.activity.Alerts, fmt.Sprintf("the download of %s failed: %v", name, err))
		return
	}
	p.activity.Downloads = append(p.activity.Downloads, path)
}

// KeepDownloadsIn names the folder for the page's downloads from now on.
func (p *Page) KeepDownloadsIn(folder string) { p.update(func() { p.folder = folder }) }
