package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/tfprov/tfprov/internal/plandiff"
	"github.com/tfprov/tfprov/internal/testenv"
)

// BenchmarkCompare reads and compares two real plans in which every resource differs.
func BenchmarkCompare(b *testing.B) {
	for _, resources := range []int{1000, 10000} {
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			u := newUser(b, testenv.Terraform)
			main := config("acme/demo", "")
			for i := range resources / 100 { // Terraform itself is far from linear in one resource's count
				main += fmt.Sprintf("resource \"demo_thing\" \"t%d\" {\n  count = 100\n  name  = sensitive(\"secret-%[1]d-${count.index}\")\n}\n", i)
			}
			testenv.Files{"main.tf": main}.WriteTo(u.project)
			start := time.Now()
			var documents []string
			for _, behaviour := range []string{"release", "pr7"} {
				run := `tfprov run --binary "$BINARIES/` + behaviour + `/terraform-provider-demo" -- `
				documents = append(documents, u.do(run+"plan -out=p >/dev/null; "+run+"show -json p").stdout)
			}
			planning := time.Since(start)
			for b.Loop() {
				plans := []plandiff.Plan{plandiff.ReadRun(nil, nil, false), plandiff.ReadRun(nil, nil, false)}
				for i := range plans {
					testenv.Must(plans[i].ReadChanges([]byte(documents[i])))
				}
				if found := len(plandiff.Compare(plans[0], plans[1], plandiff.Options{}).Resources); found < resources {
					b.Fatalf("only %d differences", found)
				}
			}
			each := b.Elapsed() / time.Duration(b.N)
			b.ReportMetric(float64(each.Microseconds())/float64(resources), "µs/resource")
			b.ReportMetric(float64(each)/float64(planning), "x-two-plans")
		})
	}
}
