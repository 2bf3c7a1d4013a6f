package workers

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAQuickSourceIsReadAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots(2)
		for _, step := range []struct {
			tasks  int
			each   time.Duration
			wanted int
		}{{0, 0, 2}, {3, time.Millisecond, 5}, {100, time.Millisecond, 16}, {1, time.Second, 2}, {1, time.Millisecond, 3}} {
			for range step.tasks {
				s.use(t.Context(), func() { time.Sleep(step.each) })
			}
			if got := s.wanted(); got != step.wanted {
				t.Errorf("after %d tasks of %v it wants %d in hand, not %d", step.tasks, step.each, got, step.wanted)
			}
		}
	})
}

func TestTasksInHandWaitForASlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, release := newSlots(2), make(chan struct{})
		ctx, stop := context.WithCancel(t.Context())
		var begun atomic.Int32
		var group sync.WaitGroup
		for range s.most() {
			group.Go(func() { s.use(ctx, func() { begun.Add(1); <-release }) })
		}
		synctest.Wait()
		release <- struct{}{}
		synctest.Wait()
		stop()
		synctest.Wait()
		close(release)
		if group.Wait(); begun.Load() != 3 {
			t.Errorf("%d tasks began in two slots, of which one was freed", begun.Load())
		}
	})
}
