// Package widget is a small SDKv2 provider that does next to nothing itself, so
// that what a benchmark measures is the cost of the controller around it.
package widget

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Name is the provider's name, and Resource that of its one resource type.
const (
	Name     = "widget"
	Resource = "widget_item"
)

var errGone = errors.New("the item does not exist")

type item struct {
	ID   string         `json:"id,omitempty"`
	Name string         `json:"name"`
	Size int            `json:"size"`
	Tags map[string]any `json:"tags"`
}

type api struct {
	url, token string
	client     *http.Client
}

// Provider returns the provider. It keeps items in a REST collection that assigns their ids.
func Provider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"url":   {Type: schema.TypeString, Required: true},
			"token": {Type: schema.TypeString, Required: true, Sensitive: true},
		},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}
			return &api{url: d.Get("url").(string), token: d.Get("token").(string), client: client}, nil
		},
		ResourcesMap: map[string]*schema.Resource{Resource: {
			Schema: map[string]*schema.Schema{
				"name": {Type: schema.TypeString, Required: true, ForceNew: true},
				"size": {Type: schema.TypeInt, Optional: true},
				"tags": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			},
			CreateContext: operation(http.MethodPost),
			ReadContext:   operation(http.MethodGet),
			UpdateContext: operation(http.MethodPut),
			DeleteContext: operation(http.MethodDelete),
			Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		}},
	}
}

// operation makes one HTTP call, and stores the item that it returns.
func operation(method string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		it := item{ID: d.Id()}
		if method == http.MethodPost || method == http.MethodPut {
			it.Name, it.Size, it.Tags = d.Get("name").(string), d.Get("size").(int), d.Get("tags").(map[string]any)
		}
		switch err := meta.(*api).call(ctx, method, &it); {
		case errors.Is(err, errGone) && (method == http.MethodGet || method == http.MethodDelete):
			d.SetId("")
			return nil
		case err != nil:
			return diag.FromErr(err)
		}
		d.SetId(it.ID)
		return diag.FromErr(errors.Join(d.Set("name", it.Name), d.Set("size", it.Size), d.Set("tags", it.Tags)))
	}
}

func (a *api) call(ctx context.Context, method string, it *item) error {
	url := a.url
	if method != http.MethodPost {
		url += "/" + it.ID
	}
	var body bytes.Buffer
	if it.Name != "" {
		if err := json.NewEncoder(&body).Encode(it); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusOK:
		return json.Unmarshal(reply, it)
	case response.StatusCode == http.StatusNotFound, response.StatusCode == http.StatusNoContent:
		return errGone
	default:
		return fmt.Errorf("%s %s: %s", method, url, response.Status)
	}
}
