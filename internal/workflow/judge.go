package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tfprov/tfprov/internal/build"
	"github.com/tfprov/tfprov/internal/clone"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/plandiff"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/source"
)

// judgement is what is known of one commit.
type judgement struct {
	verdict        Verdict
	reason, detail string
	builds         []override
	plan           planned
}

// judge builds and tests the commits of a bisect.
type judge struct {
	planner
	Command  []string
	Resource string
	origin   *origin
	// One stamp serves every step, or no two commits would have the same inputs.
	stamp     build.Identity
	reference *planned // the plan at --good, which is judged first
	judged    map[source.Hash]judgement
	byInputs  map[build.Inputs]source.Hash
	steps     []Step
}

func newJudge(ctx context.Context, t *trial, options BisectOptions) (*judge, error) {
	if options.Command != nil {
		if err := checkCommand(options.Command[0]); err != nil {
			return nil, err
		}
	}
	o, err := t.newOrigin(ctx, options.BuildOptions, t.project.CLI)
	if err != nil {
		return nil, err
	}
	o.builder.Scratch, err = t.private(ctx)
	masking := plandiff.Options{Resource: options.Resource, Secrets: t.project.Secrets(options.PlanArgs, t.System.Env)}
	return &judge{
		planner: planner{trial: t, args: options.PlanArgs, masking: masking}, Command: options.Command, Resource: options.Resource,
		origin: o, judged: map[source.Hash]judgement{}, byInputs: map[build.Inputs]source.Hash{},
	}, err
}

// withRepository holds the repository only for a moment, so that other commands can use it while a step is tested.
func (j *judge) withRepository(ctx context.Context, do func(*clone.Repository) error) error {
	repository, err := j.fetcher().Open(ctx, j.origin.Source)
	if err != nil {
		return err
	}
	defer repository.Close()
	return do(repository)
}

// start settles the address and the stamp from the good end.
func (j *judge) start(ctx context.Context, repository *clone.Repository, good clone.Revision) (err error) {
	if err := j.origin.checkOut(ctx, repository, good, false); err != nil {
		return err
	}
	base := cmp.Or(j.origin.checkout.Release.Version, provider.FirstVersion())
	j.stamp = build.Identity{Version: cmp.Or(j.origin.WantedVersion, base.WithLabel("bisect")), Commit: "bisect"}
	j.addresses, err = j.addressesFor(j.origin, true)
	return err
}

func (j *judge) judge(ctx context.Context, revision clone.Revision) (judgement, error) {
	var result judgement
	var step Step
	err := j.withRepository(ctx, func(repository *clone.Repository) (err error) {
		checkout, err := repository.Checkout(ctx, revision)
		if err != nil {
			return err
		}
		step.Suspect = Suspect{checkout.Commit, checkout.Subject}
		j.Report.Notef("Step %d: %s %s", len(j.steps)+1, checkout.Commit.Short(), checkout.Subject)
		result, step.Compiled, err = j.build(ctx, checkout)
		return err
	})
	switch {
	case err != nil || result.verdict != "":
	case j.Command != nil:
		err = j.byCommand(ctx, &result)
	default:
		err = j.byPlan(ctx, &result)
	}
	if err != nil {
		return judgement{}, err
	}
	step.Result, step.Reason = result.verdict, result.reason
	j.Report.Notef("  %s: %s", step.Result, step.Reason)
	j.steps, j.judged[step.Commit] = append(j.steps, step), result
	return result, nil
}

// build returns the commit's binary or, if it needs no testing, its verdict.
func (j *judge) build(ctx context.Context, checkout clone.Checkout) (result judgement, compiled bool, err error) {
	o := j.origin
	if err := o.use(checkout, false); err != nil {
		return judgement{verdict: Skip, reason: "there is no provider to build", detail: err.Error()}, false, nil //nolint:nilerr // a verdict, not a failure
	}
	request := build.Request{Tree: checkout.Tree, Recipe: o.recipes[0], Identity: j.stamp, RecallFailure: true}
	inputs := o.builder.Inputs(ctx, request)
	if twin, seen := j.byInputs[inputs]; seen && inputs != "" && j.judged[twin].reason != commandSkips {
		result = j.judged[twin]
		result.reason, result.plan.by.Provenance = "same build inputs as "+twin.Short(), o.provenance()
		return result, false, nil
	}
	j.byInputs[inputs] = checkout.Commit
	artifact, err := o.builder.Build(ctx, request)
	if failure, ok := errors.AsType[*build.CompileError](err); ok && ctx.Err() == nil {
		return judgement{verdict: Skip, reason: "it does not compile", detail: failure.Error()}, !failure.Recalled, nil
	}
	if err != nil {
		return judgement{}, false, err
	}
	result.builds, err = j.stage(artifact, j.addresses, o.provenance())
	return result, !artifact.Reused, err
}

func (j *judge) byPlan(ctx context.Context, result *judgement) (err error) {
	if result.plan, err = j.plan(ctx, result.builds); err != nil {
		return err
	}
	if j.reference == nil {
		j.reference = &result.plan
	}
	if result.verdict, result.reason = Good, "the plan is that of --good"; !j.compare(*j.reference, result.plan).Same {
		result.verdict, result.reason = Bad, "the plan differs from that of --good"
	}
	return nil
}

const commandSkips = "the command exited 125"

// byCommand reads exit codes as `git bisect run` does.
func (j *judge) byCommand(ctx context.Context, result *judgement) error {
	h, err := j.newHarness(append(slices.Clone(result.builds), j.with...), nil)
	if err != nil {
		return err
	}
	defer os.RemoveAll(h.dir)
	h.env = h.env.With("TFPROV_COMMIT=" + string(result.builds[0].from.Commit))
	code, err := h.runScript(ctx, j.Command, j.Stderr) // stdout is for the answer
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	result.reason = fmt.Sprint("the command exited ", code)
	switch {
	case code >= 128:
		return diag.Errorf("%s, which stops the search", result.reason).Next("exit 0 for good, 1 to 127 for bad, and 125 to skip")
	case result.reason == commandSkips:
		result.verdict = Skip
		return nil
	case code == 0:
		result.verdict = Good
	default:
		result.verdict = Bad
	}
	idle, err := h.prove()
	if err == nil && slices.Contains(idle, result.builds[0]) {
		err = neverStarted(result.builds[0]).Because(result.reason)
	}
	return err
}
