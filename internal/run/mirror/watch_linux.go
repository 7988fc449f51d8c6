package mirror

import (
	"encoding/binary"
	"errors"
	"path"

	"golang.org/x/sys/unix"
)

// watcher learns from inotify which files were opened or written to. Events are queued before a write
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

func (w *watcher) watch(dir, name string) {
	if !w.blind {
		id, err := unix.InotifyAddWatch(w.fd, dir, writes|unix.IN_OPEN)
		w.folders[int32(id)], w.blind = name, err != nil
	}
}

// read adds what happened since the last call.
func (w *watcher) read(into *activity) {
	if into.written == nil {
		into.written, into.opened = map[string]bool{}, map[string]bool{}
	}
	for !w.blind {
		n, err := unix.Read(w.fd, w.events)
		if err != nil {
			into.partial = into.partial || !errors.Is(err, unix.EAGAIN)
			return
		}
		// An event is a watch id, a mask, a cookie, and the length of the name that follows.
		for events := w.events[:n]; len(events) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			folder, watched := w.folders[int32(binary.NativeEndian.Uint32(events))]
			name := path.Join(folder, unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]))
			switch {
			case !watched:
				into.partial = true // The event for a full queue has no watch.
			case binary.NativeEndian.Uint32(events[4:])&unix.IN_OPEN != 0:
				into.opened[name] = true
			default:
				into.written[name] = true
			}
			events = events[end:]
		}
	}
	into.partial = true
}

func (w *watcher) close() {
	// The kernel takes many milliseconds over this, and nothing needs the outcome.
	go func() { _ = unix.Close(w.fd) }()
}
