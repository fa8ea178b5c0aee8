package service

import (
	"context"
	"crypto/rand"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/flows"
)

// maxCached is how many results a site keeps.
const maxCached = 1000

// resultCache is one run's view of its site's cache. It implements flows.Cache.
type resultCache struct {
	site *site
	// prefix holds whose results they are, and the mark of the site's last commit. After another, none of them is found again.
	prefix  string
	refresh bool
}

func (s *site) cacheFor(ctx context.Context, at *desk, refresh bool) flows.Cache {
	if s.cache == nil {
		return nil
	}
	accounts, accountsErr := s.accountsOf(at.caller)
	mark, markErr := s.service.store.Entry(ctx, "commits/"+s.scope)
	if accountsErr != nil || markErr != nil {
		return nil
	}
	return resultCache{s, encode([]any{accounts, at.rules.Rows, mark}), refresh}
}

func (c resultCache) Get(key string) *flows.Kept {
	if kept, _ := c.site.cache.Get(c.prefix + key); !c.refresh {
		return kept
	}
	return nil
}

func (c resultCache) Put(key string, kept *flows.Kept) { c.site.cache.Add(c.prefix+key, kept) }

// dropCached makes every process forget the site's cached results.
func (s *site) dropCached(ctx context.Context) {
	if s.cache == nil {
		return
	}
	if err := s.service.store.PutEntry(context.WithoutCancel(ctx), "commits/"+s.scope, rand.Text()); err != nil {
		s.cache.Purge()
		s.service.log.Warn("other processes may keep cached results past a commit", zap.Error(err))
	}
}
