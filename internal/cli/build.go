package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfprov/tfprov/internal/artifact"
)

func (a *app) build() *cobra.Command {
	var flags buildFlags
	var output string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "build [SOURCE]",
		Short: "Compile a provider and print each binary's path",
		Example: `  tfprov build --os windows --arch amd64
  tfprov build hashicorp/template@2.2.0 --platform darwin_arm64,linux_arm64 --output dist`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.RunE = a.do(func(ctx context.Context, s *services, args []string) error {
		order, err := flags.options(args, true)
		if err != nil {
			return err
		}
		cli, err := s.projects.FindOrAssumeCLI(ctx, s.dir)
		if err != nil {
			return err
		}
		order.Layers.Locked = s.lockedIn(ctx, s.dir)
		order.Slim.Used = s.usedIn(ctx, s.dir)
		options := artifact.BuildOptions{
			Order: order, DefaultTarget: cli.Platform, Output: absolute(output), DryRun: dryRun,
		}
		built, err := s.maker.Build(ctx, options)
		if err != nil {
			return err
		}
		return show(a, built, a.ui.Built)
	})
	flags.add(cmd)
	flags.layers.add(cmd)
	cmd.Flags().StringVar(&output, "output", "", "copy the binaries to `DIR`/OS_ARCH/")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the recipe and where each part came from, and compile nothing")
	a.jsonFlag(cmd)
	return cmd
}
