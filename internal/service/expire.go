package service

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"
)

// expire removes old runs with their pictures, and old entries of the audit.
func (s *Service) expire() {
	ctx := context.Background()
	keepRuns, runsErr := s.retention(ctx, "keep/runs", s.options.KeepRuns, 90)
	keepAudit, auditErr := s.retention(ctx, "keep/audit", s.options.KeepAudit, 400)
	if runsErr != nil || auditErr != nil {
		return // the next round tries again
	}
	ids, err := s.store.Expire(ctx, time.Now().Add(-keepRuns))
	if err := errors.Join(err, s.store.ExpireAudit(ctx, time.Now().Add(-keepAudit))); err != nil {
		s.log.Warn("old records were not removed", zap.Error(err))
	}
	// With one database, another node may have removed the runs whose pictures are here.
	if ids == nil && s.options.Database == "" {
		return
	}
	pictures, _ := os.ReadDir(s.folder("runs"))
	for _, picture := range pictures {
		id, _, _ := strings.Cut(picture.Name(), "-")
		_, expired := slices.BinarySearch(ids, id)
		if info, err := picture.Info(); expired || err == nil && time.Since(info.ModTime()) > keepRuns {
			_ = os.Remove(filepath.Join(s.folder("runs"), picture.Name()))
		}
	}
}

// retention keeps the days that were last given in the store, so that a command without the flag removes nothing early.
func (s *Service) retention(ctx context.Context, entry string, given, usual int) (time.Duration, error) {
	text, err := s.store.Entry(ctx, entry)
	stored, _ := strconv.Atoi(text) // zero if none was ever given
	if err == nil && given != 0 && given != stored {
		err = s.store.PutEntry(ctx, entry, strconv.Itoa(given))
	}
	return time.Duration(cmp.Or(given, stored, usual)) * 24 * time.Hour, err
}
