//go:build !linux

package mirror

// watcher knows nothing here, so a reset compares the whole mirror.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) watch(_, _ string) {}

func (*watcher) read(into *activity) { into.partial = true }

func (*watcher) close() {}
