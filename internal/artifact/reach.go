package artifact

import (
	"context"
	"errors"

	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/clone"
	"github.com/tfprov/tfprov/internal/slim"
)

// Reach condenses the code that a request's binary would have. It compiles nothing.
type Reach struct {
	Code build.Inputs // "" if that cannot be told
	Slim bool         // only the code that the request's types need counts
}

// IsSameAs reports whether two binaries are known to have the same code.
func (r Reach) IsSameAs(other Reach) bool { return r.Code != "" && r == other }

// Reach counts all of the code wherever a wanted type's registration was not found.
func (m *Maker) Reach(ctx context.Context, request Request) (Reach, error) {
	if m.isShared() {
		return once(m, m.shared.reached, request.text(), func(m *Maker) (Reach, error) { return m.Reach(ctx, request) })
	}
	if request.Slim != nil {
		cut, err := m.outline(ctx, request)
		if err == nil && len(cut.Summary.Unplaced) == 0 {
			return Reach{Code: cut.Reach, Slim: true}, nil
		}
		if err != nil && !errors.As(err, new(doubt)) {
			return Reach{}, err
		}
	}
	inputs, err := m.Inputs(ctx, request)
	return Reach{Code: inputs}, err
}

// IsWorthSlimming reports whether a build for these types would leave out a third or more.
func (m *Maker) IsWorthSlimming(ctx context.Context, resolved Resolved, types slim.Types) bool {
	if resolved.Origin.Kind == Binary {
		return false
	}
	resolved.slim = &Slim{Keep: types, Rules: slim.Rules, IfWorthwhile: true}
	reach, err := m.Reach(ctx, resolved.Requests(resolved.Version())[0])
	return err == nil && reach.Slim
}

// ReachOfOnto is the Reach of the commit that a composed build adds its changes to, built in the same way.
// order is the one that was resolved.
func (m *Maker) ReachOfOnto(ctx context.Context, order Order, resolved Resolved, kept *Slim) (Reach, error) {
	if m.isShared() {
		key := "onto" + Request{Origin: resolved.Origin, Slim: kept}.text()
		return once(m, m.shared.reached, key, func(m *Maker) (Reach, error) {
			return m.ReachOfOnto(ctx, order, resolved, kept)
		})
	}
	order.Targets = resolved.Targets()
	order.Options.GOWORK = m.Env.Get("GOWORK")
	repository, err := m.Fetcher.Open(ctx, resolved.Origin.spec())
	if err != nil {
		return Reach{}, err
	}
	var onto Resolved
	err = repository.Peek(ctx, clone.At(resolved.Origin.Composed.Onto), func(checkout clone.Checkout) (err error) {
		onto, err = m.Detect(ctx, order, checkout)
		return err
	})
	repository.Close()
	if err != nil {
		return Reach{}, err
	}
	onto.slim = kept
	onto.Origin.MissingSubmodules = resolved.Origin.MissingSubmodules // its checkout is refused if it lacks others
	return m.Reach(ctx, onto.Requests(resolved.Version())[0])
}
