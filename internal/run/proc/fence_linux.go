package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

func endWithThread(cmd *exec.Cmd) { cmd.SysProcAttr.Pdeathsig = unix.SIGKILL }

// enter confines the calling thread as far as the kernel allows. Mounts are exact but take privileges.
// Landlock takes none, but also forbids new entries right inside the parents of a read-only folder.
func (f Fence) enter() {
	if f.mountReadOnly() != nil {
		_ = f.landlock() // The fence is a backstop, which not every kernel has.
	}
}

func (f Fence) mountReadOnly() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	// Without this, the mounts below would show in the namespace that the thread has left.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	var err error
	rebind := func(dirs []string, change unix.MountAttr) {
		for _, dir := range dirs {
			err = errors.Join(err, unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""), unix.MountSetattr(unix.AT_FDCWD, dir, unix.AT_RECURSIVE, &change))
		}
	}
	rebind(f.ReadOnly, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	rebind(f.Except, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	return err
}

const (
	fileWrites   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderWrites = fileWrites | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
)

// landlock needs version 3, of Linux 6.2. An older one rejects these rights, and so is not used.
func (f Fence) landlock() error {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: folderWrites}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer func() { _ = unix.Close(int(ruleset)) }()
	for _, name := range append(f.writableBelow("/"), f.Except...) {
		allowWrites(ruleset, name)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// writableBelow lists all that lies beside the way to the read-only folders, since Landlock can only allow.
func (f Fence) writableBelow(dir string) (writable []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := filepath.Join(dir, entry.Name()); {
		case slices.Contains(f.ReadOnly, name) || entry.Type() == os.ModeSymlink:
		case slices.ContainsFunc(f.ReadOnly, func(fenced string) bool { return strings.HasPrefix(fenced, name+"/") }):
			writable = append(writable, f.writableBelow(name)...)
		default:
			writable = append(writable, name)
		}
	}
	return writable
}

// allowWrites passes over what is gone by now, or out of this user's reach.
func allowWrites(ruleset uintptr, name string) {
	fd, err := unix.Open(name, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.Close(fd) }()
	rule := unix.LandlockPathBeneathAttr{Allowed_access: fileWrites, Parent_fd: int32(fd)}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		rule.Allowed_access = folderWrites
	}
	_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)))
}
