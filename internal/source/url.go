package source

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/provider"
)

// page is a kind of web page that names a ref. The pattern captures the repository's path and the ref.
type page struct {
	pattern *regexp.Regexp
	kind    RefKind
}

func newPage(tail string, kind RefKind) page {
	return page{regexp.MustCompile(`^(/[^/]+/.+?)(?:/-)?/` + tail + `$`), kind}
}

// The pages of GitHub, GitLab and Gitea, most specific first.
var pages = []page{
	newPage(`pulls?/\d+/(?:commits|files|changes)/([0-9a-f]{7,40})`, Commit),
	newPage(`(?:pulls?|merge_requests)/(\d+)(?:[/.].*)?`, Request),
	newPage(`src/(?:branch|tag|commit)/(.+)`, Browsed),
	newPage(`(?:tree|blob)/(.+)`, Browsed),
	newPage(`commit/([0-9a-f]+)(?:\.\w+)?`, Commit),
	newPage(`commits/(?:branch/)?(.+)`, Browsed),
	newPage(`(?:releases/tag|-/tags|-/releases)/(.+)`, Tag),
}

var (
	otherPage    = regexp.MustCompile(`^/[^/]+/.+?/(issues|compare|actions|discussions|pull-requests)/`)
	registryPage = regexp.MustCompile(`^/providers?/([^/]+/[^/]+)(?:/(v?\d[^/]*))?`)
)

func parseURL(text string) (Spec, error) {
	u, err := url.Parse(text)
	if err != nil {
		// Neither the text nor the parser's complaint is shown whole: a password may be what broke it.
		return Spec{}, diag.Usagef("invalid URL %q", withoutSecrets(text)).Next("check its host and port, and percent-encode special characters")
	}
	shown := withoutSecrets(text)
	if !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, u.Scheme) {
		return Spec{}, diag.Usagef("unsupported URL %q", shown).Next("use an https, http, ssh, git or file URL")
	}
	if u.Host == "" && u.Scheme != "file" || strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-") {
		return Spec{}, diag.Usagef("invalid URL %q: it has no usable host", shown).Next(forms)
	}
	u.Host = strings.ToLower(u.Host)
	if m := registryPage.FindStringSubmatch(u.Path); m != nil && (provider.Host(u.Host).IsPublic() || u.Host == "search.opentofu.org") {
		return parseAddress(m[1], m[2])
	}
	if strings.HasPrefix(u.Scheme, "http") && otherPage.MatchString(u.Path) && !strings.Contains(u.Path, "/tree/") {
		return Spec{}, diag.Usagef("%s is not the page of a pull request, branch, tag or commit", shown).Next("paste one of those, or give the repository's URL and @REF")
	}

	path, kind, name := splitPath(u)
	if path = strings.TrimRight(path, "/"); path == "" {
		return Spec{}, diag.Usagef("invalid URL %q: it names no repository", shown).Next(forms)
	}
	clean := url.URL{Scheme: u.Scheme, Host: u.Host, Path: path}
	spec := Spec{}
	if u.Scheme == "ssh" && u.User != nil {
		clean.User = url.User(u.User.Username())
	} else {
		spec.Remote.User = u.User
	}
	spec.Remote.URL = clean.String()

	if kind != Default {
		if spec, err = spec.withNamed(kind, name); err != nil || kind != Any {
			return spec, err // what follows a page's address only scrolls or styles it
		}
	}
	if ref := u.Query().Get("ref"); ref != "" { // as in a module source
		return spec.withNamed(Any, ref)
	}
	// Any other fragment is refused, not dropped: it may be meant as a branch, and the wrong code would be built.
	if u.Fragment != "" && u.Fragment != "readme" && !u.Query().Has("tab") {
		return spec.withNamed(Request, u.Fragment)
	}
	return spec, nil
}

func splitPath(u *url.URL) (repository string, kind RefKind, name string) {
	path := strings.TrimRight(u.Path, "/")
	before, after, hasRef := strings.Cut(path, "@")
	if strings.HasPrefix(u.Scheme, "http") {
		// The page whose keyword comes first wins: the rest may be a branch such as fix/pull/1.
		for _, p := range pages {
			m := p.pattern.FindStringSubmatch(path)
			if m != nil && len(m[1]) < len(before) && (kind == Default || len(m[1]) < len(repository)) {
				repository, kind, name = m[1], p.kind, m[2]
			}
		}
	}
	switch {
	case kind != Default:
		return strings.TrimSuffix(repository, "/-"), kind, name
	case hasRef:
		return before, Any, after
	}
	return path, Default, ""
}

// withoutSecrets drops everything between the scheme and the last "@", and any query.
func withoutSecrets(text string) string {
	scheme, rest, _ := strings.Cut(text, "://")
	rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	return scheme + "://" + rest
}

// RequestURL is the web page of a pull request or, on GitLab, a merge request. It is "" if the remote has no web address.
func (r Remote) RequestURL(number string, gitLab bool) string {
	base := r.Identity()
	if m := scpLike.FindStringSubmatch(base); m != nil && !strings.Contains(base, "://") {
		base = "https://" + strings.Replace(m[1][strings.Index(m[1], "@")+1:], ":", "/", 1)
	}
	switch {
	case !strings.HasPrefix(base, "http"):
		return ""
	case gitLab:
		return base + "/-/merge_requests/" + number
	default:
		return base + "/pull/" + number
	}
}
