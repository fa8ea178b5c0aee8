package pool

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// everyLease is the weight that shuts all leases out.
const everyLease = 1 << 30

// refusedFor is how long an account whose login was refused is passed over. Its password may have been mended by then.
const refusedFor = 30 * time.Second

// account is one user of the site.
type account struct {
	index   int
	turn    *semaphore.Weighted // one login at a time: a second would end the first
	use     *semaphore.Weighted // each lease holds a part, and a renewal of a shared login all
	current atomic.Pointer[Login]
	refused atomic.Int64 // when its login last was, in Unix seconds
	// The counts of its leases, of the long ones among them, and of those that are being asked for.
	leases, long, wanted atomic.Int64

	mu     sync.Mutex
	spares []*Login // separate logins whose contexts have closed
}

func newAccount(index int) *account {
	return &account{index: index, turn: semaphore.NewWeighted(1), use: semaphore.NewWeighted(everyLease)}
}

// load orders accounts by how soon they can serve.
func (a *account) load() int64 {
	if time.Since(time.Unix(a.refused.Load(), 0)) < refusedFor {
		return everyLease
	}
	return a.leases.Load() + a.wanted.Load()
}

func (a *account) enter(ctx context.Context, long bool) error {
	err := a.use.Acquire(ctx, 1)
	if err == nil {
		a.count(1, long)
	}
	return err
}

func (a *account) leave(long bool) {
	a.count(-1, long)
	a.use.Release(1)
}

func (a *account) count(change int64, long bool) {
	if a.leases.Add(change); long {
		a.long.Add(change)
	}
}

func (a *account) addSpare(login *Login) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spares = append(a.spares, login)
}

func (a *account) takeSpare() *Login {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.spares) > 0 {
		login := a.spares[0]
		if a.spares = a.spares[1:]; !login.Due() {
			return login
		}
	}
	return nil
}

func (a *account) takeSpares() []*Login {
	a.mu.Lock()
	defer a.mu.Unlock()
	spares := a.spares
	a.spares = nil
	return spares
}
