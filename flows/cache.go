package flows

import "time"

// Cache keeps the results of read-only flows that ask for it.
type Cache interface {
	Get(key string) *Kept
	Put(key string, kept *Kept)
}

// Kept is one result. Its outputs are not changed.
type Kept struct {
	Outputs Values
	At      time.Time
}

func (f *Flow) cacheKey(input Values) string { return f.Name + " " + Digest(plain(input)) }

func (f *Flow) cached(input Values, cache Cache) *Kept {
	if f.Cache == 0 || cache == nil {
		return nil
	}
	if kept := cache.Get(f.cacheKey(input)); kept != nil && time.Since(kept.At) < f.Cache {
		return kept
	}
	return nil
}

func (f *Flow) keep(input, outputs Values, cache Cache) {
	if f.Cache > 0 && cache != nil {
		cache.Put(f.cacheKey(input), &Kept{outputs, time.Now()})
	}
}

// Cached returns the kept outcome for the input, if there is one that is young enough.
func (f *Flow) Cached(input Values, cache Cache) (Outcome, bool) {
	kept := f.cached(input, cache)
	if kept == nil {
		return Outcome{}, false
	}
	return Outcome{Status: Succeeded, Output: plain(kept.Outputs).(Values), Age: new(time.Since(kept.At).Round(time.Millisecond).Seconds())}, true
}
