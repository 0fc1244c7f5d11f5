// Command terraform-provider-yamlfile exposes a YAML file's content as a Terraform value.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// version is set at link time.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print the TF_REATTACH_PROVIDERS to use")
	flag.Parse()
	// Protocol 5 lets Terraform 0.12 and 0.13 use it too.
	options := providerserver.ServeOpts{Address: "terraform.example.com/local/yamlfile", ProtocolVersion: 5, Debug: *debug}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return yamlProvider{} }, options); err != nil {
		log.Fatal(err)
	}
}

type yamlProvider struct{}

func (yamlProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "yamlfile", version
}

func (yamlProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (yamlProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (yamlProvider) Resources(context.Context) []func() resource.Resource { return nil }

func (yamlProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return document{} }}
}
