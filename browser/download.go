package browser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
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
		path, err = nameDownload(p.context.profile.Downloads, id, name)
	}
	if err != nil {
		p.activity.Alerts = note(p.activity.Alerts, fmt.Sprintf("the download of %s failed: %v", name, err))
		return
	}
	p.activity.Downloads = append(p.activity.Downloads, path)
}

// nameDownload gives a file the name that the site suggested, and never replaces an earlier one.
func nameDownload(folder, id, suggested string) (string, error) {
	name := filepath.Base(suggested)
	extension := filepath.Ext(name)
	for copies := 1; ; copies++ {
		path := filepath.Join(folder, name)
		if copies > 1 {
			path = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(path, extension), copies, extension)
		}
		claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		return path, errors.Join(claim.Close(), os.Rename(filepath.Join(folder, id), path))
	}
}
