package source

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InParallel does the work for each number below n. A panic in any of it reaches the caller.
func InParallel(n int, work func(i int)) {
	var next atomic.Int64
	workers := make([]func(), min(n, runtime.GOMAXPROCS(0)))
	for w := range workers {
		workers[w] = sync.OnceFunc(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
		if w > 0 {
			go func() {
				// The call below raises it again.
				defer func() { _ = recover() }()
				workers[w]()
			}()
		}
	}
	for _, finish := range workers {
		finish()
	}
}

// Together does some jobs in parallel.
func Together(jobs ...func()) { InParallel(len(jobs), func(i int) { jobs[i]() }) }
