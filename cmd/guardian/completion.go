package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/agent/host"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/report"
)

// addCompletions gives the shell something better than file names wherever a file is not wanted.
func addCompletions(root *cobra.Command) {
	byFlag := map[string]cobra.CompletionFunc{"base": completeRefs, "head": completeRefs, "output": completeOutputs, "host": completeHosts}
	for _, cmd := range root.Commands() {
		if cmd.Use == cmd.Name() {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		for name, complete := range byFlag {
			if cmd.Flags().Lookup(name) != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
			}
		}
	}
}

func completeHosts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return host.Names(), cobra.ShellCompDirectiveNoFileComp
}

func completeRefs(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	var refs []byte
	if repo, err := git.Open("."); err == nil {
		refs, _ = repo.Run(cmd.Context(), "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags")
	}
	return strings.Fields(string(refs)), cobra.ShellCompDirectiveNoFileComp
}

func completeOutputs(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var prefixes []string
	for _, format := range report.Formats() {
		prefixes = append(prefixes, string(format)+"=")
	}
	return prefixes, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
