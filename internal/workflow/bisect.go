package workflow

import (
	"cmp"
	"context"
	"regexp"

	"github.com/tfprov/tfprov/internal/clone"
	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/source"
)

// BisectOptions are the choices of `tfprov bisect`.
type BisectOptions struct {
	TrialOptions
	Good, Bad source.Ref
	Resource  string
	PlanArgs  []string
	Command   []string // judges each commit in place of the plan
}

// Bisected is the result of Bisect. Commit is empty when skipped commits leave a Range instead.
type Bisected struct {
	Commit      source.Hash `json:"commit"`
	Subject     string      `json:"subject"`
	PullRequest string      `json:"pull_request,omitempty"`
	Range       []Suspect   `json:"range,omitempty"`
	Source      string      `json:"source"`
	Good        string      `json:"good"`
	Bad         string      `json:"bad"`
	// Turns is what the commit changes the verdict to: good, if --good is the later end.
	Turns      Verdict   `json:"turns"`
	Steps      []Step    `json:"steps"`
	Compiles   int       `json:"compiles"`
	Difference *Compared `json:"difference,omitempty"`
	// MoreFollows is set when the plan at the later end differs from that at the commit, too.
	MoreFollows bool `json:"more_follows,omitempty"`
}

// Suspect is a commit that could be the one.
type Suspect struct {
	Commit  source.Hash `json:"commit"`
	Subject string      `json:"subject"`
}

// Step is one judged commit.
type Step struct {
	Suspect
	Result   Verdict `json:"result"`
	Reason   string  `json:"reason,omitempty"`
	Compiled bool    `json:"compiled"`
}

// Bisect finds the commit on the first-parent line at which the plan, or the command's result, changes.
func (s *Session) Bisect(ctx context.Context, options BisectOptions) (Bisected, error) {
	if err := checkPlanArgs(options.PlanArgs); err != nil {
		return Bisected{}, err
	}
	t, err := s.newTrial(ctx, options.TrialOptions, s.Dir, options.Command != nil)
	if err != nil {
		return Bisected{}, err
	}
	j, err := newJudge(ctx, t, options)
	if err != nil {
		return Bisected{}, err
	}
	var good, bad clone.Revision
	var line clone.Line
	var upstream source.Remote
	err = j.withRepository(ctx, func(r *clone.Repository) (err error) {
		if good, err = r.Resolve(ctx, options.Good); err != nil {
			return err
		}
		if bad, err = r.Resolve(ctx, options.Bad); err != nil {
			return err
		}
		upstream = r.Upstream(ctx)
		if line, err = r.Between(ctx, good, bad); err != nil {
			return err
		}
		return j.start(ctx, r, good)
	})
	if err != nil {
		return Bisected{}, err
	}
	if j.with, err = t.companions(ctx, j.addresses); err != nil {
		return Bisected{}, err
	}
	s.Report.Notef("Source: %s\nSearching %d commits from %s to %s", j.origin.Source.Location(), len(line)-1, line[0].Hash.Short(), line[len(line)-1].Hash.Short())
	in, err := j.judgeEnds(ctx, good, bad, line)
	if err != nil {
		return Bisected{}, err
	}
	for i, more := in.next(); more; i, more = in.next() {
		s.Report.Notef("Steps left: about %d", in.stepsLeft())
		judged, err := j.judge(ctx, clone.At(line[i].Hash))
		if err != nil {
			return Bisected{}, err
		}
		in.record(i, judged.verdict)
	}

	result := Bisected{Source: j.origin.Source.Location(), Good: good.Ref.Name, Bad: bad.Ref.Name, Turns: j.judged[line[in.high].Hash].verdict, Steps: j.steps}
	for _, step := range j.steps {
		if step.Compiled {
			result.Compiles++
		}
	}
	if found := line[in.high]; in.high-in.low == 1 {
		result.Commit, result.Subject, result.PullRequest = found.Hash, found.Subject, requestLink(found, upstream)
	} else {
		for _, c := range line[in.low+1 : in.high+1] {
			result.Range = append(result.Range, Suspect{c.Hash, c.Subject})
		}
	}
	if options.Command != nil {
		return result, nil
	}
	// Planning both neighbours once more shows that neither chance nor drift during the search gave the answer.
	before, after, last := j.judged[line[in.low].Hash], j.judged[line[in.high].Hash], j.judged[line[len(line)-1].Hash]
	if err := cmp.Or(j.confirm(ctx, before), j.confirm(ctx, after)); err != nil {
		return Bisected{}, err
	}
	difference := j.compare(before.plan, after.plan)
	result.Difference, result.MoreFollows = &difference, !j.compare(after.plan, last.plan).Same
	return result, nil
}

// judgeEnds makes sure that there is something to find.
func (j *judge) judgeEnds(ctx context.Context, good, bad clone.Revision, line clone.Line) (*interval, error) {
	for _, end := range []struct {
		clone.Revision
		want Verdict
	}{{good, Good}, {bad, Bad}} {
		judged, err := j.judge(ctx, end.Revision)
		if err != nil {
			return nil, err
		}
		if judged.verdict == Skip {
			return nil, diag.Errorf("cannot judge --%s %s", end.want, end.Ref.Name).Because(judged.reason, judged.detail).Next("choose a commit that builds and can be tested")
		}
		if judged.verdict != end.want {
			return nil, j.wrongEnd(end.want, judged)
		}
		if j.Command == nil {
			if err := j.confirm(ctx, judged); err != nil {
				return nil, err
			}
		}
	}
	older := good
	if line[len(line)-1].Hash == good.Commit {
		older = bad
	}
	in := &interval{high: len(line) - 1, old: j.judged[older.Commit].verdict, skipped: map[int]bool{}}
	if line[0].Hash == older.Commit {
		return in, nil
	}
	fork, err := j.judge(ctx, clone.At(line[0].Hash))
	if err == nil && fork.verdict != in.old {
		err = diag.Errorf("%s lies on a side branch, and the commit that it branched from is judged %s, not %s", older.Ref.Name, fork.verdict, in.old).
			Next("bisect between %s and %s instead", line[0].Hash.Short(), older.Ref.Name)
	}
	return in, err
}

func (j *judge) wrongEnd(want Verdict, judged judgement) error {
	switch {
	case j.Command != nil && want == Good:
		return diag.Errorf("the command fails at --good (%s)", judged.reason).Next("check the command, or swap the ends: --good is where it exits 0, and may be the later one")
	case j.Command != nil:
		return diag.Errorf("the command succeeds at both ends, so there is nothing to find").Next("check that it exits non-zero when the problem shows")
	case judged.plan.Failed:
		return j.explain(diag.Errorf("the plan fails in the same way at both ends, so there is nothing to find"), judged.plan.Plan).Next("make the plan get further first")
	case !judged.plan.Mentions(j.masking) && !j.reference.Mentions(j.masking):
		return diag.Errorf("neither plan has anything at %s", cmp.Or(j.Resource, "all")).Next("give --resource an address that the plan shows")
	}
	return diag.Errorf("the plan is the same at both ends, so there is nothing to find").Next("widen the range, or give a command that shows the problem after --")
}

// confirm plans again with a commit's build.
func (j *judge) confirm(ctx context.Context, judged judgement) error {
	again, err := j.plan(ctx, judged.builds)
	if err != nil {
		return err
	}
	report := j.compare(judged.plan, again)
	if report.Same {
		return nil
	}
	problem := diag.Errorf("two plans at commit %s differ from each other, so a plan cannot tell commits apart", judged.plan.by.Commit.Short())
	for _, d := range report.Resources {
		problem = problem.Because("unsteady: " + d.Address)
	}
	for _, d := range report.Outputs {
		problem = problem.Because("unsteady: output." + d.Address)
	}
	for _, d := range report.Diagnostics {
		problem = problem.Because("unsteady: " + d.Summary)
	}
	return problem.Next("narrow the comparison with --resource, or give a command after --")
}

var (
	gitHubRequest = regexp.MustCompile(`^Merge pull request #(\d+)|\(#(\d+)\)[^(]*$`)
	gitLabRequest = regexp.MustCompile(`(?m)^See merge request \S*!(\d+)$`)
)

// requestLink is the URL of the request that the commit merged, or its bare number, or "".
func requestLink(c clone.Commit, upstream source.Remote) string {
	if m := gitLabRequest.FindStringSubmatch(c.Message); m != nil {
		return cmp.Or(upstream.RequestURL(m[1], true), "!"+m[1])
	}
	if m := gitHubRequest.FindStringSubmatch(c.Subject); m != nil {
		return cmp.Or(upstream.RequestURL(m[1]+m[2], false), "#"+m[1]+m[2])
	}
	return ""
}
