// Package gadget is a small SDKv2 provider in two releases, for tests that link
// a provider or need a bump with every kind of break. It keeps its items in a testenv.RESTAPI.
package gadget

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// PanicName is the name of an item that the provider panics on when it creates it.
const PanicName = "panic"

// V1 returns the first release.
func V1() *schema.Provider { return provider(firstItem(), 1) }

// V2 returns the second release. It renames title, makes size a number, allows
// only one versioning block, and adds tier.
func V2() *schema.Provider {
	r := firstItem()
	r.Schema["display_name"] = r.Schema["title"]
	delete(r.Schema, "title")
	r.Schema["size"].Type = schema.TypeInt
	r.Schema["versioning"].MaxItems = 1
	r.Schema["tier"] = &schema.Schema{Type: schema.TypeString, Optional: true, ConflictsWith: []string{"password"}}
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{
		Type: firstItem().CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			state["display_name"] = state["title"]
			return state, nil
		},
	}}
	return provider(r, 2)
}

func firstItem() *schema.Resource {
	return &schema.Resource{Schema: map[string]*schema.Schema{
		"name":     {Type: schema.TypeString, Required: true, ForceNew: true},
		"title":    {Type: schema.TypeString, Optional: true},
		"size":     {Type: schema.TypeString, Optional: true, Computed: true},
		"password": {Type: schema.TypeString, Optional: true, Sensitive: true},
		"versioning": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"enabled": {Type: schema.TypeBool, Optional: true, Default: true},
		}}},
	}}
}

// An item is what the API holds, the same for both releases.
type item struct {
	ID         string `json:"id,omitempty"`
	Name       string `json:"name"`
	Title      string `json:"title"`
	Size       int    `json:"size"`
	Tier       string `json:"tier"`
	Password   string `json:"password"`
	Versioning []any  `json:"versioning"`
}

type client struct {
	url     string
	release int
}

func provider(r *schema.Resource, release int) *schema.Provider {
	r.CreateContext, r.ReadContext = operation(http.MethodPost), operation(http.MethodGet)
	r.UpdateContext, r.DeleteContext = operation(http.MethodPut), operation(http.MethodDelete)
	r.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	return &schema.Provider{
		Schema:       map[string]*schema.Schema{"url": {Type: schema.TypeString, Required: true}},
		ResourcesMap: map[string]*schema.Resource{"gadget_item": r},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			return client{d.Get("url").(string), release}, nil
		},
	}
}

func operation(method string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		c := meta.(client)
		it := c.itemOf(d)
		// Real providers log like this.
		log.Printf("[DEBUG] %s %+v", method, it)
		if it.Name == PanicName {
			panic("the gadget broke")
		}
		found, err := c.call(ctx, method, &it)
		if err != nil {
			return diag.FromErr(err)
		}
		if !found {
			d.SetId("")
			return nil
		}
		return diag.FromErr(c.store(d, it))
	}
}

func (c client) itemOf(d *schema.ResourceData) item {
	it := item{ID: d.Id(), Name: d.Get("name").(string), Password: d.Get("password").(string), Versioning: d.Get("versioning").([]any)}
	if c.release == 1 {
		it.Title = d.Get("title").(string)
		it.Size, _ = strconv.Atoi(d.Get("size").(string))
	} else {
		it.Title, it.Size, it.Tier = d.Get("display_name").(string), d.Get("size").(int), d.Get("tier").(string)
	}
	return it
}

func (c client) store(d *schema.ResourceData, it item) error {
	d.SetId(it.ID)
	err := errors.Join(d.Set("name", it.Name), d.Set("versioning", it.Versioning))
	if c.release == 1 {
		return errors.Join(err, d.Set("title", it.Title), d.Set("size", strconv.Itoa(it.Size)))
	}
	return errors.Join(err, d.Set("display_name", it.Title), d.Set("size", it.Size), d.Set("tier", it.Tier))
}

func (c client) call(ctx context.Context, method string, it *item) (found bool, err error) {
	body, err := json.Marshal(it)
	if err != nil {
		return false, err
	}
	url := c.url
	if it.ID != "" {
		url += "/" + it.ID
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated:
		return true, json.NewDecoder(response.Body).Decode(it)
	case http.StatusNotFound, http.StatusNoContent:
		return false, nil
	default:
		return false, fmt.Errorf("%s: %s", method, response.Status)
	}
}
