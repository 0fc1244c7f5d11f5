package artifact

import (
	"context"
	"errors"

	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/clone"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/project"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/source"
)

// resolveOnto finds the code to build on. own is the source's revision.
func (c *composer) resolveOnto(ctx context.Context, own clone.Revision) (clone.Revision, error) {
	switch c.layers.Onto {
	case source.Ref{}:
		return own, nil
	case OntoLocked:
		return c.resolveLocked(ctx, own)
	}
	onto, err := c.repository.Resolve(ctx, c.layers.Onto)
	_, notRelease := provider.ParseVersion(c.layers.Onto.Name)
	lacksRelease := errors.Is(err, clone.ErrNoSuchRef) && notRelease == nil
	if !lacksRelease && (err != nil || !c.maker.mayBeStaleFork(c.source)) {
		return onto, err
	}
	standIn, identifyErr := c.identify(ctx, own)
	if identifyErr != nil {
		return clone.Revision{}, identifyErr
	}
	upstream, isFork := c.maker.findUpstream(ctx, c.repository, c.likelyAddress(standIn))
	if isFork && lacksRelease {
		return c.repository.ResolveIn(ctx, upstream, c.layers.Onto)
	}
	return onto, err
}

// resolveLocked takes the tag from the provider's own repository if the source is a fork that lacks it.
func (c *composer) resolveLocked(ctx context.Context, own clone.Revision) (clone.Revision, error) {
	standIn, err := c.identify(ctx, own)
	if err != nil {
		return clone.Revision{}, err
	}
	release, err := c.layers.Locked(standIn)
	if err != nil {
		return clone.Revision{}, err
	}
	c.maker.Report.Notef("The project's release of %s is %s", release.Address, release.Version)
	tag := source.Ref{Kind: source.Tag, Name: release.Version.String()}
	onto, err := c.repository.Resolve(ctx, tag)
	if err == nil {
		c.maker.RecogniseFork(ctx, c.repository, c.source, release.Address)
	}
	if !errors.Is(err, clone.ErrNoSuchRef) {
		return onto, err
	}
	missing := diag.Errorf("%s has no tag for the locked release, %s", c.source.Location(), release.Version).
		Next("name the release's commit with --onto, or give the repository that has the tag as SOURCE " +
			"and this change with --patch")
	upstream, isFork := c.maker.findUpstream(ctx, c.repository, release.Address)
	if !isFork {
		return clone.Revision{}, missing
	}
	if onto, err = c.repository.ResolveIn(ctx, upstream, tag); err != nil {
		return clone.Revision{}, missing.Because(err.Error())
	}
	return onto, nil
}

// identify reads from a revision's files which provider it is.
func (c *composer) identify(ctx context.Context, revision clone.Revision) (project.StandIn, error) {
	var recipe build.Recipe
	err := c.repository.Peek(ctx, revision, func(checkout clone.Checkout) (err error) {
		recipe, err = build.Detect(checkout.Tree, c.options, platform.Host())
		return err
	})
	return project.StandIn{Type: recipe.Name, Published: recipe.Addresses}, err
}

// likelyAddress is the project's address for the provider or, without a project, the one that its code names.
func (c *composer) likelyAddress(standIn project.StandIn) provider.Address {
	if c.layers.Locked != nil {
		if release, err := c.layers.Locked(standIn); err == nil {
			return release.Address
		}
	}
	if len(standIn.Published) == 0 {
		return provider.Address{}
	}
	return standIn.Published[0]
}

// RecogniseFork has a fork's branches measured against the provider's own repository too. A fork's default branch
// is often far behind, and everything that upstream has merged since would pass for part of the change.
func (m *Maker) RecogniseFork(
	ctx context.Context, repository *clone.Repository, spec source.Spec, address provider.Address,
) {
	if m.mayBeStaleFork(spec) {
		m.findUpstream(ctx, repository, address)
	}
}

// mayBeStaleFork leaves out other hosts than GitHub: a company's mirror may be all that its machines can reach.
func (m *Maker) mayBeStaleFork(spec source.Spec) bool {
	return spec.Provider.IsZero() && spec.Ref.Kind != source.Request && spec.Remote.IsOnGitHub(m.Env)
}

// findUpstream asks the registry for a provider's own repository. If that is another, the repository is told.
func (m *Maker) findUpstream(
	ctx context.Context, repository *clone.Repository, address provider.Address,
) (upstream source.Remote, isFork bool) {
	if !address.Host.IsPublic() {
		return source.Remote{}, false
	}
	located, err := m.Locator.Locate(ctx, source.Spec{Provider: address})
	if err == nil {
		isFork, err = repository.SetUpstream(ctx, located.Remote)
	}
	if err != nil {
		m.Report.Notef("Cannot tell whether this is a fork of the repository of %s: %v", address, err)
	}
	return located.Remote, isFork
}
