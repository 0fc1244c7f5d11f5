package provider

// Product is one of the two CLIs, by the name of its command.
type Product string

// The products.
const (
	Terraform Product = "terraform"
	OpenTofu  Product = "tofu"
)

// DefaultHost is what an address without a host means to the product.
func (p Product) DefaultHost() Host {
	if p == OpenTofu {
		return OpenTofuRegistry
	}
	return TerraformRegistry
}

// Title is the product's name in prose.
func (p Product) Title() string {
	if p == OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}
