package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/report"
)

const maxReportSize = 512 << 20

func newReportCommand() *cobra.Command {
	var flags outputFlags
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Render saved JSON reports, and merge shards",
		Long: `Report renders what check or harden saved as JSON, and exits as that run did.

The shards of one run are merged, and held to the minimum score. Given runs of several
commits, the html format plots their scores, and the newest sets the exit status.`,
		Example: `  guardian report run.json --format markdown
  guardian report shard-*.json --output json=whole.json
  guardian report history/*.json --format html > report.html`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("no report given; save one with `guardian harden --output json=FILE`, and pass that file")
			}
			var reports []report.Report
			for _, file := range files {
				r, err := readReport(file)
				if err != nil {
					return err
				}
				reports = append(reports, r)
			}
			runs, err := harden.Merge(reports)
			if err != nil {
				return err
			}
			return flags.conclude(cmd, runs...)
		},
	}
	flags.register(cmd)
	return cmd
}

func readReport(path string) (report.Report, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxReportSize {
		return report.Report{}, fmt.Errorf("%s is over the limit of 512 MiB; is it a Guardian report?", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return report.Report{}, fmt.Errorf("%w; pass the file that `--output json=FILE` wrote", err)
	}
	r, err := report.Parse(data)
	if err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}
