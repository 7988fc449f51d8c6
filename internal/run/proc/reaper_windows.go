package proc

// reaper does nothing on Windows, where the children of a killed process live on.
type reaper struct{ marker string }

func startReaper(string) (*reaper, error) { return &reaper{marker: "GUARDIAN_RUN=1"}, nil }

func (*reaper) watch(int) (forget func()) { return func() {} }

func (*reaper) close() {}
