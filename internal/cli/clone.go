package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfprov/tfprov/internal/workflow"
)

func (a *app) clone() *cobra.Command {
	var ref refFlags
	var full bool
	cmd := &cobra.Command{
		Use:   "clone SOURCE [DIR]",
		Short: "Make a git working copy of a provider at a branch, tag, pull request or commit",
		Example: `  tfprov clone hashicorp/azurerm --branch some-fix
  tfprov clone https://github.com/hashicorp/terraform-provider-random/pull/500`,
		Args: cobra.RangeArgs(1, 2),
	}
	cmd.RunE = a.do(func(ctx context.Context, args []string) error {
		spec, err := ref.parse(args[0])
		if err != nil {
			return err
		}
		cloned, err := a.session.Clone(ctx, spec, absolute(first(args[1:])), full)
		if err != nil {
			return err
		}
		return show(a, cloned, func(c workflow.Cloned) { a.ui.Text(c.Path) })
	})
	ref.add(cmd)
	cmd.Flags().BoolVar(&full, "full", false, "fetch all branches and their history, not one commit")
	a.jsonFlag(cmd)
	return cmd
}
