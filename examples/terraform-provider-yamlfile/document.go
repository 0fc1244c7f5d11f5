package main

import (
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// document is the yamlfile_document data source.
type document struct{}

type documentModel struct {
	Path    types.String  `tfsdk:"path"`
	Content types.Dynamic `tfsdk:"content"`
}

func (document) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_document"
}

func (document) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"path":    schema.StringAttribute{Required: true, Description: "The YAML file to read."},
		"content": schema.DynamicAttribute{Computed: true, Description: "The file's content, with the types that it has there."},
	}}
}

func (document) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model documentModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	data, err := os.ReadFile(model.Path.ValueString())
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("path"), "Cannot read the file", err.Error())
		return
	}
	content, err := decode(ctx, data)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("path"), "Invalid YAML", model.Path.ValueString()+": "+err.Error())
		return
	}
	model.Content = types.DynamicValue(content)
	resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
}
