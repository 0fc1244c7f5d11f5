package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"go.yaml.in/yaml/v3"
)

// decode turns one YAML document into a Terraform value: mappings become objects and sequences tuples.
func decode(ctx context.Context, data []byte) (attr.Value, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root, another yaml.Node
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return types.StringNull(), nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&another); !errors.Is(err, io.EOF) {
		return nil, errors.New("the file holds more than one document")
	}
	var whole any // decoding it whole is what refuses duplicate keys and aliases that contain themselves
	if err := root.Decode(&whole); err != nil {
		return nil, err
	}
	return convert(ctx, root.Content[0])
}

func convert(ctx context.Context, node *yaml.Node) (attr.Value, error) {
	switch node.Kind {
	case yaml.AliasNode:
		return convert(ctx, node.Alias)
	case yaml.SequenceNode:
		values, kinds := make([]attr.Value, len(node.Content)), make([]attr.Type, len(node.Content))
		for i, element := range node.Content {
			value, err := convert(ctx, element)
			if err != nil {
				return nil, err
			}
			values[i], kinds[i] = value, value.Type(ctx)
		}
		return types.TupleValueMust(kinds, values), nil
	case yaml.MappingNode:
		var fields map[string]yaml.Node // this applies merge keys
		if err := node.Decode(&fields); err != nil {
			return nil, err
		}
		values, kinds := map[string]attr.Value{}, map[string]attr.Type{}
		for name, field := range fields {
			value, err := convert(ctx, &field)
			if err != nil {
				return nil, err
			}
			values[name], kinds[name] = value, value.Type(ctx)
		}
		return types.ObjectValueMust(kinds, values), nil
	default:
		return scalar(node)
	}
}

func scalar(node *yaml.Node) (attr.Value, error) {
	switch node.ShortTag() {
	case "!!null":
		return types.StringNull(), nil
	case "!!bool":
		var b bool
		err := node.Decode(&b)
		return types.BoolValue(b), err
	case "!!int", "!!float":
		if whole, ok := new(big.Int).SetString(node.Value, 0); ok {
			return types.NumberValue(new(big.Float).SetInt(whole)), nil
		}
		var f float64
		if err := node.Decode(&f); err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return nil, fmt.Errorf("line %d: Terraform has no number %s", node.Line, node.Value)
		}
		return types.NumberValue(big.NewFloat(f)), nil
	default: // dates too, as they are written
		return types.StringValue(node.Value), nil
	}
}
