package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfprov/tfprov/internal/provider"
)

func (a *app) unpin() *cobra.Command {
	var force, dryRun bool
	cmd := &cobra.Command{
		Use:   "unpin [NAME]",
		Short: "End a pin, or all of this project's pins, and restore the lock entry",
		Args:  cobra.MaximumNArgs(1),
	}
	cmd.RunE = a.do(func(ctx context.Context, args []string) error {
		effects, err := a.session.Unpin(ctx, provider.Name(first(args)), force, dryRun)
		if err != nil {
			return err
		}
		return a.showRemoval(effects)
	})
	cmd.Flags().BoolVar(&force, "force", false, "remove packages that have been changed")
	dryRunFlag(cmd, &dryRun)
	a.jsonFlag(cmd)
	return cmd
}
