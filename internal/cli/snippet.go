package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfprov/tfprov/internal/workflow"
)

func (a *app) snippet() *cobra.Command {
	var flags selectionFlags
	cmd := &cobra.Command{
		Use:   "snippet NAME",
		Short: "Print an installed provider's snippet again",
		Args:  cobra.ExactArgs(1),
	}
	cmd.RunE = a.do(func(_ context.Context, args []string) error {
		pick, err := flags.selection(args)
		if err != nil {
			return err
		}
		snippet, err := a.session.Snippet(pick)
		if err != nil {
			return err
		}
		return show(a, snippet, func(s workflow.Snippet) { a.ui.Text(s.Snippet) })
	})
	flags.add(a, cmd)
	return cmd
}
