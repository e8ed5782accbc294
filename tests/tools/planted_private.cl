// SPDX-License-Identifier: MIT
/* As planted.cl: overruns of each kind of private object. */
#define ID get_global_id(0)

typedef struct {
    int items[3];
} triple;

kernel void past_scalar(global int *out)
{
    int single = 1;
    out[ID] = (&single)[ID % 2]; // access out of bounds
}

kernel void scalar_as_a_wider_type(global long *wide)
{
    int single = 1;
    wide[ID] = *(long *)&single; // access out of bounds
}

kernel void past_vector(global int *out)
{
    float4 four = 0;
    ((float *)&four)[ID % 5] = 1; // access out of bounds
}

kernel void vector_subscript_written(global int *out)
{
    int4 four = 0;
    four[ID % 5] = 1; // access out of bounds
    out[ID] = four.x;
}

kernel void vector_subscript_read(global int *out)
{
    int3 three = 0;
    out[ID] = three[ID % 4]; // access out of bounds
}

kernel void subscript_of_a_value(global int *out)
{
    out[ID] = ((int2)out[ID] + 1)[(int)(ID % 2) - 1]; // access out of bounds
}

kernel void subscript_in_a_buffer(global int4 *wide)
{
    wide[ID][ID % 5] = 1; // access out of bounds
}

kernel void past_kernel_parameter(global int *out, triple given)
{
    out[ID] = given.items[ID % 4]; // access out of bounds
}

kernel void past_scalar_parameter(global int *out, int n)
{
    (&n)[ID % 2] = 0; // access out of bounds
}

static int pick(triple copy, size_t index)
{
    return ((int *)&copy)[index]; // access out of bounds
}

kernel void past_function_parameter(global int *out)
{
    out[ID] = pick((triple){{1, 2, 3}}, ID % 4);
}

kernel void past_compound_literal(global int *out)
{
    out[ID] = ((int[]){1, 2, 3})[ID % 4]; // access out of bounds
}

static triple make(void)
{
    return (triple){{1, 2, 3}};
}

kernel void past_returned_struct(global int *out)
{
    out[ID] = make().items[ID % 4]; // access out of bounds
}

kernel void into_the_next_member(global int *out)
{
    struct {
        int first[2], second;
    } own = {0};
    own.first[ID % 3] = 1; // access out of bounds
    out[ID] = own.second;
}

kernel void into_the_next_row(global int *out)
{
    int rows[2][2] = {0};
    out[ID] = rows[0][ID % 3]; // access out of bounds
}

kernel void vload_from_a_shorter_vector(global int *out)
{
    int2 two = 1;
    out[ID] = vload4(0, (int *)&two).x; // access out of bounds
}

kernel void vstore_to_a_scalar(global int *out)
{
    float single;
    vstore_half4((float4)1, 0, (half *)&single); // access out of bounds
}

kernel void second_result_past_a_scalar(global int *out)
{
    float cosine;
    out[ID] = sincos(1.0f, &cosine + ID % 2); // access out of bounds
}

kernel void list_of_events_too_short(global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 64, 0);
    wait_group_events(2, &copy); // access out of bounds
}
