// Package parallel spreads work over all cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for every index below n, and stops early on an error. Scratch
// is a buffer of the calling worker's own, which do may grow.
func Each(n int, do func(i int, scratch *[]byte) error) error {
	var next atomic.Int64
	var wg sync.WaitGroup
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			var scratch []byte
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if errs[i] = do(i, &scratch); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	wg.Wait()
	// Indexes are taken in order, so the first error is the same in every run.
	return cmp.Or(errs...)
}
