package browser

import (
	"context"

	"github.com/chromedp/cdproto/domstorage"
)

// Storage returns what a page on the origin keeps in localStorage. Some clients keep their login there.
func (p *Page) Storage(ctx context.Context, origin string) map[string]string {
	found, _ := call(ctx, p.top().session, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: storageOf(origin)}) // it fails on another origin
	items := map[string]string{}
	for _, pair := range found.Entries {
		items[pair[0]] = pair[1]
	}
	return items
}

func storageOf(origin string) *domstorage.StorageID {
	return &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: true}
}

// SetStorage puts items into an origin's localStorage. It asks the site for nothing.
func (c *Context) SetStorage(ctx context.Context, origin string, items map[string]string) error {
	if len(items) == 0 {
		return nil
	}
	p, err := c.NewPage(ctx)
	if err != nil {
		return err
	}
	defer p.Close()
	if err = p.OpenHome(ctx, Home{Address: origin, Frameset: "<link rel=icon href=data:,>"}); err == nil {
		err = p.AwaitLoads(ctx)
	}
	for key, item := range items {
		if err == nil {
			_, err = call(ctx, p.top().session, domstorage.SetDOMStorageItem, domstorage.SetDOMStorageItemParams{StorageID: storageOf(origin), Key: key, Value: item})
		}
	}
	return err
}
