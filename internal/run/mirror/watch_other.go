//go:build !linux

package mirror

// watcher knows nothing here, so a reset compares the whole mirror.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) watch(_, _ string) {}

func (*watcher) changed() (folders []string, known bool) { return nil, false }

func (*watcher) close() {}
