package service

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
)

// expire removes old runs with their pictures, and old entries of the audit.
func (s *Service) expire() {
	ctx := context.Background()
	ids, err := s.store.Expire(ctx, time.Now().Add(-s.options.KeepRuns))
	if err := errors.Join(err, s.store.ExpireAudit(ctx, time.Now().Add(-s.options.KeepAudit))); err != nil {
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
		if info, err := picture.Info(); expired || err == nil && time.Since(info.ModTime()) > s.options.KeepRuns {
			_ = os.Remove(filepath.Join(s.folder("runs"), picture.Name()))
		}
	}
}
