package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/git/listfs"
)

// Tree is the content of a commit or of the index, read on demand. Close it after use.
type Tree struct {
	fs.FS
	blobs *blobReader
}

// ReadFile implements fs.ReadFileFS.
func (t *Tree) ReadFile(name string) ([]byte, error) { return fs.ReadFile(t.FS, name) }

// Close ends the git process behind the tree.
func (t *Tree) Close() { t.blobs.close() }

// Tree returns the files of a commit, less its submodules. The empty rev gives the empty tree.
// Git is first started when a file is asked for, and an unknown rev is an error then.
func (r Repo) Tree(ctx context.Context, rev string) *Tree {
	return r.tree(ctx, func() ([]byte, error) {
		if rev == "" {
			return nil, nil
		}
		return r.Run(ctx, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", rev)
	}, 2)
}

// Index returns the staged files.
func (r Repo) Index(ctx context.Context) *Tree {
	return r.tree(ctx, func() ([]byte, error) { return r.Run(ctx, "ls-files", "--stage", "-z") }, 1)
}

// tree reads a listing of "mode ...\tpath" records that hold the object id at idField.
func (r Repo) tree(ctx context.Context, list func() ([]byte, error), idField int) *Tree {
	blobs := &blobReader{command: func() *exec.Cmd { return r.command(ctx, "cat-file", "--batch") }}
	files := listfs.New(func() (map[string]listfs.File, error) {
		out, err := list()
		listing := map[string]listfs.File{}
		for _, record := range Fields(out) {
			meta, name, _ := strings.Cut(record, "\t")
			fields := strings.Fields(meta)
			if mode, isFile := fileMode(fields[0]); isFile {
				listing[name] = listfs.File{Mode: mode, Read: func() ([]byte, error) { return blobs.read(fields[idField]) }}
			}
		}
		return listing, err
	})
	return &Tree{FS: files, blobs: blobs}
}

func fileMode(gitMode string) (mode fs.FileMode, isFile bool) {
	switch gitMode {
	case "100755":
		return 0o755, true
	case "120000":
		return fs.ModeSymlink | 0o777, true
	}
	return 0o644, strings.HasPrefix(gitMode, "100")
}

// blobReader keeps one `git cat-file --batch` running, since a process for each file is slow.
type blobReader struct {
	command func() *exec.Cmd

	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func (b *blobReader) read(id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.replies.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git cannot read object %s; run `git fsck`", id)
	}
	content := make([]byte, size+1) // A newline follows the content.
	if _, err := io.ReadFull(b.replies, content); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return content[:size], nil
}

func (b *blobReader) start() error {
	cmd := b.command()
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.requests, b.replies = cmd, requests, bufio.NewReader(replies)
	return nil
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd != nil {
		_ = b.requests.Close()
		_ = b.cmd.Wait() // Every reply has been checked already.
		b.cmd = nil
	}
}
