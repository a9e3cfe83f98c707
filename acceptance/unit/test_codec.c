#include "acceptance/unit/draw.h"
#include "acceptance/unit/values.h"
#include "base/json.h"
#include "protocol/codec.h"
#include "resources/registry.h"

#include <string.h>

static const struct block *draw_block(void)
{
    const struct schema *schemas[] = {&provider_schema, &wait_schema, pin_resource.schema,
                                      stable_principal_resource.schema};
    return &schemas[draw(ARRAY_LENGTH(schemas))]->block;
}

static void any_value_survives_msgpack_and_no_part_of_one_is_accepted(void **state)
{
    (void)state;
    for (int round = 0; round < 1000; round++) {
        SCOPED_ARENA(arena);
        struct diags diags = {.arena = &arena};
        const struct block *block = draw_block();
        const struct value *value = draw_object(&arena, block, SOME_UNKNOWNS);
        size_t size = 0;
        const uint8_t *bytes = codec_write_msgpack(&arena, block, value, &size);
        assert_true(values_same(value, codec_read_msgpack(block, bytes, size, &diags)));
        assert_int_equal(diags.count, 0);

        assert_false(value_is_set(codec_read_msgpack(block, bytes, draw(size), &diags)));
        assert_int_equal(diags.count, 1);
    }
}

static cJSON *to_json(struct arena *arena, const struct value *value)
{
    if (value->kind == VALUE_STRING)
        return cJSON_CreateString(value->string);
    if (value->kind == VALUE_NUMBER) /* cJSON would round it */
        return cJSON_CreateRaw(text_format(arena, "%.17g", value->number));
    if (value->kind == VALUE_BOOL || value->kind == VALUE_NULL)
        return value_is_set(value) ? cJSON_CreateBool(value->boolean) : cJSON_CreateNull();
    cJSON *json = value->kind == VALUE_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    for (size_t i = 0; i < value->count; i++) {
        const char *key = value->items[i].key;
        cJSON_AddItemToObject(json, key ? key : "", to_json(arena, value->items[i].value));
    }
    return json;
}

static void any_state_survives_json_and_loses_only_what_the_schema_lacks(void **state)
{
    (void)state;
    for (int round = 0; round < 1000; round++) {
        SCOPED_ARENA(arena);
        struct diags diags = {.arena = &arena};
        const struct block *block = draw_block();
        const struct value *value = draw_object(&arena, block, NO_UNKNOWNS);
        cJSON *json = json_own(&arena, to_json(&arena, value));
        cJSON_AddArrayToObject(json, "retired");
        const char *text = json_print(&arena, json);
        assert_true(value_equal(value, codec_read_json(block, text, strlen(text), &diags)));
    }
}

static void a_nul_is_blamed_on_its_attribute(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    struct diags diags = {.arena = &arena};
    static const char bytes[] = "\x81\xa4http\x92\x80\x81\xa3url\xa3x\0y";
    assert_false(
        value_is_set(codec_read_msgpack(&wait_schema.block, bytes, sizeof bytes - 1, &diags)));
    assert_string_equal(diags.items->at->name, "url");
    assert_int_equal(diags.items->at->parent->index, 1);
    assert_non_null(strstr(diags.items->detail, "NUL"));
}

/* Reads a map whose one attribute, which no schema has, brings it to this depth. */
static const char *problem_at_depth(struct arena *arena, size_t depth)
{
    struct diags diags = {.arena = arena};
    size_t size = depth + 3;
    char *bytes = memset(arena_alloc(arena, size), 0x91, size);
    bytes[0] = (char)0x81;
    bytes[1] = (char)0xa1;
    bytes[2] = 'x';
    bytes[size - 1] = (char)0xc0;
    codec_read_msgpack(&wait_schema.block, bytes, size, &diags);
    return diags.count ? diags.items->detail : NULL;
}

static void msgpack_is_read_to_its_stated_depth(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    assert_null(problem_at_depth(&arena, 32));
    assert_non_null(strstr(problem_at_depth(&arena, 33), "deeper than 32 levels"));
    assert_non_null(problem_at_depth(&arena, 1000000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_value_survives_msgpack_and_no_part_of_one_is_accepted),
        cmocka_unit_test(any_state_survives_json_and_loses_only_what_the_schema_lacks),
        cmocka_unit_test(a_nul_is_blamed_on_its_attribute),
        cmocka_unit_test(msgpack_is_read_to_its_stated_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
