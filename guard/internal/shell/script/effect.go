package script

// Effect is one thing that a command would do. Paths are absolute and clean, unless they start
// with [Unknown].
type Effect interface{ effect() }

// Write gives a file new content.
type Write struct {
	Path string
	// Content is the whole file afterwards. For an edit in place that cannot be simulated, it is
	// the text that the edit puts in, between two Unknown.
	Content string
	// From is the file of which it becomes a copy, if there is one.
	From string
	// Guessed says only that a program which writes files names this one.
	Guessed bool
	// Unread says that the content cannot be an edit of the old, since nothing before has named the file.
	Unread bool
}

// CopyFolder copies a folder to a new place.
type CopyFolder struct{ From, To string }

// Delete removes a file, or a folder with all that is in it.
type Delete struct {
	Path string
	// To is where it goes, if it is moved. A file's arrival there is a Write of its own.
	To string
	// Forced marks `rm -rf` and its like.
	Forced bool
	// Guessed says only that a program which removes files seems to come upon this one.
	Guessed bool
}

// Untrack takes a file or folder out of git, or hides its changes from git, and leaves it on disk.
type Untrack struct{ Path string }

// ChangeAccess changes who may read, write or run a file.
type ChangeAccess struct {
	Path string
	// OnlyAdds marks a mode such as +x, which takes no right away.
	OnlyAdds bool
}

// Restore gives a file the content that git has for it.
type Restore struct {
	Path string
	// Revision is empty for the present version: that of the index, of HEAD or of a side of a merge.
	Revision string
	// KeepsStaged says that what is staged now comes back, and Resolves that a side of a conflict does,
	// if the file has one.
	KeepsStaged, Resolves bool
}

// Stash sets aside uncommitted changes in the work tree that holds Dir.
type Stash struct {
	Dir string
	// Paths is empty for all of them.
	Paths []string
	// Untracked says that new files go too.
	Untracked bool
}

// UseStash applies or drops an entry of the stash, or both.
type UseStash struct {
	Dir string
	// Entry counts from the latest, which is 0. It may also be EveryEntry.
	Entry          int
	Applies, Drops bool
}

// EveryEntry stands for the whole stash, and for an entry that only running would tell.
const EveryEntry = -1

// DropBranch deletes a branch, merged or not, or points it elsewhere.
type DropBranch struct {
	// Remote is empty for a local branch.
	Dir, Remote, Name string
	// Kept lists the revisions that the command itself merges or puts on a branch.
	Kept []string
}

// RemoveWorktree is `git worktree remove --force`.
type RemoveWorktree struct{ Path string }

// DropGitHooks keeps git from running the hooks that it runs now. How is the command that does it.
type DropGitHooks struct{ Dir, How string }

// ForcePush overwrites history on a remote.
type ForcePush struct {
	// Target is the remote and the refs as given, if they are.
	Target string
}

// HardReset is `git reset --hard` in the folder Dir.
type HardReset struct {
	Dir, Revision string
	// Restaged says that the command has changed the index before, so that untracked files may go too.
	Restaged bool
}

// Clean is `git clean -f` below Path.
type Clean struct {
	Path string
	// Untracked and Ignored say which files go.
	Untracked, Ignored bool
}

// Commit records a commit in the repository that holds Dir.
type Commit struct{ Dir, Message string }

// Save is a part of what a commit takes in: the changes at or below Path.
type Save struct {
	Path string
	// Untracked says that new files go in too, and OnlyStaged that only what is staged now does.
	Untracked, OnlyStaged bool
}

// AcceptSnapshots rewrites snapshots wholesale. How is the command or assignment that does it.
type AcceptSnapshots struct{ How string }

// Override speaks to Guardian as its user or its host would, or has the host switch it off.
type Override struct{ How string }

func (Write) effect()           {}
func (CopyFolder) effect()      {}
func (Save) effect()            {}
func (Delete) effect()          {}
func (Untrack) effect()         {}
func (ChangeAccess) effect()    {}
func (Restore) effect()         {}
func (Stash) effect()           {}
func (UseStash) effect()        {}
func (DropBranch) effect()      {}
func (RemoveWorktree) effect()  {}
func (DropGitHooks) effect()    {}
func (ForcePush) effect()       {}
func (HardReset) effect()       {}
func (Clean) effect()           {}
func (Commit) effect()          {}
func (AcceptSnapshots) effect() {}
func (Override) effect()        {}
