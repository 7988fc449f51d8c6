package mirror

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// watcher learns from inotify which folders were written to. Events are queued before a write
// returns, so once a process has ended, one read gives all that it did.
type watcher struct {
	fd      int
	folders map[int32]string
	// blind is set when a folder could not be watched.
	blind  bool
	events []byte
}

const writes = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE |
	unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &watcher{fd: fd, folders: map[int32]string{}, blind: err != nil, events: make([]byte, 64<<10)}
}

func (w *watcher) watch(path, name string) {
	if !w.blind {
		id, err := unix.InotifyAddWatch(w.fd, path, writes)
		w.folders[int32(id)], w.blind = name, err != nil
	}
}

// changed names the folders written to since the last call, if that is known.
func (w *watcher) changed() (folders []string, known bool) {
	known = !w.blind
	for !w.blind {
		n, err := unix.Read(w.fd, w.events)
		if err != nil {
			return folders, known && errors.Is(err, unix.EAGAIN)
		}
		// An event is a watch id, a mask, a cookie, and the length of the name that follows.
		for events := w.events[:n]; len(events) > 0; events = events[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:]):] {
			folder, watched := w.folders[int32(binary.NativeEndian.Uint32(events))]
			folders, known = append(folders, folder), known && watched // The event for a full queue has no watch.
		}
	}
	return nil, false
}

func (w *watcher) close() {
	// The kernel takes many milliseconds over this, and nothing needs the outcome.
	go func() { _ = unix.Close(w.fd) }()
}
