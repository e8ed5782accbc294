// SPDX-License-Identifier: MIT
/*
 * OpenCL gives only double quotes a meaning, and most implementations take an apostrophe for a
 * letter. Yet people also quote as in a shell, and paste paths in as they are. All of these work:
 *
 *   -I "/my kernels"    -I '/my kernels'    -I /my\ kernels    -I /my kernels
 *   -I /home/o'hara     -DC='x'             -DS=\"a b\"        -DS='"a b"'
 *
 * So an apostrophe quotes only where it stands as a quotation mark would in prose, and has a
 * partner that does too. A backslash that escapes nothing is kept.
 */
#include "compiler/helper/words.h"

#include "compiler/helper/files.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#define SPACES " \t\n\v\f\r"

struct word {
    /* In the options. */
    const char *start;
    /* It is, or starts with, -D. */
    bool defines_macro;
    struct buffer *out;
};

static bool is_letter(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

/* Whether the text has what looks like the start of another option. */
static bool spans_option(const char *text, const char *end)
{
    for (; text + 2 < end; text++)
        if (isspace((unsigned char)text[0]) && text[1] == '-' &&
            (strchr("DUI", text[2]) || strncmp(text + 2, "cl-", strlen("cl-")) == 0))
            return true;
    return false;
}

/* The length of a character constant such as 'a', '\n' or '\x41', or zero. */
static size_t character_constant(const char *text)
{
    if (text[0] != '\'' || !text[1] || text[1] == '\'')
        return 0;
    size_t end = 2;
    if (text[1] == '\\' && text[2])
        end = 3 + strspn(text + 3, "0123456789abcdefABCDEF");
    return text[end] == '\'' ? end + 1 : 0;
}

/* If an apostrophe opens a quotation, returns the one that closes it. */
static const char *closing_apostrophe(const struct word *word, const char *text)
{
    bool starts_value = text == word->start || (text == word->start + 2 && *word->start == '-');

    if (*text != '\'' || (!starts_value && is_letter(text[-1])))
        return NULL;
    const char *end = text;
    do
        end = strchr(end + 1, '\'');
    while (end && is_letter(end[1]));
    bool is_surely_quote = starts_value || strchr("=\"'", text[-1]);
    return end && (is_surely_quote || !spans_option(text, end)) ? end : NULL;
}

/* Each of these appends the next piece of a word, and returns the text after it. */

/* NULL if the quote is not closed. */
static const char *take_double_quoted(const struct word *word, const char *text)
{
    for (text++; *text && *text != '"'; text++) {
        text += text[0] == '\\' && (text[1] == '"' || text[1] == '\\');
        buffer_append(word->out, text, 1);
    }
    return *text ? text + 1 : NULL;
}

/* Between \" and \" is a string for the program, whose spaces do not end the word. */
static const char *take_escaped_string(const struct word *word, const char *text, const char *end)
{
    for (; text < end; text++) {
        text += text[0] == '\\' && strchr("\"\\' ", text[1]);
        buffer_append(word->out, text, 1);
    }
    return text;
}

static const char *take_piece(const struct word *word, const char *text)
{
    bool is_in_value = word->defines_macro && memchr(word->start, '=', text - word->start);
    size_t length = is_in_value ? character_constant(text) : 0;
    const char *end = closing_apostrophe(word, text);

    if (length) {
        buffer_append(word->out, text, length);
        return text + length;
    }
    if (end) {
        buffer_append(word->out, text + 1, end - text - 1);
        return end + 1;
    }
    if (*text == '"')
        return take_double_quoted(word, text);
    end = is_in_value && text[0] == '\\' && text[1] == '"' ? strstr(text + 2, "\\\"") : NULL;
    if (end && !spans_option(text, end) && !memchr(text + 2, '"', end - text - 2))
        return take_escaped_string(word, text, end + 2);
    text += text[0] == '\\' && text[1] && strchr("\"\\' ", text[1]);
    buffer_append(word->out, text, 1);
    return text + 1;
}

/* Takes the rest of a folder's name whose spaces were not quoted, if there is such a folder. */
static const char *take_rest_of_folder(struct buffer *words, size_t name, const char *text)
{
    size_t size = words->size;
    const char *taken = text;

    for (const char *next;
         *(next = text + strspn(text, SPACES)) && (*next != '-' || !is_letter(next[1]));) {
        struct file_facts facts;
        next += strcspn(next, SPACES);
        buffer_append(words, text, next - text);
        text = next;
        if (words->failed || words->size - name > PATH_MAX)
            break;
        if (files_stat(words->data + name, &facts) == 0 && S_ISDIR(facts.mode)) {
            size = words->size;
            taken = text;
        }
    }
    words->size = size;
    return taken;
}

void split_options(struct job *job, const char *text, struct buffer *words)
{
    /* The letter of the option whose value comes next, or zero. */
    char awaiting = 0;

    while (*(text += strspn(text, SPACES))) {
        size_t at = words->size;
        char option = (char)(awaiting ? awaiting : text[0] == '-' ? text[1] : 0);
        struct word word = {.start = text, .defines_macro = option == 'D', .out = words};

        while (text && *text && !isspace((unsigned char)*text))
            text = take_piece(&word, text);
        if (!text) {
            job_error(job, "a quote is not closed in the options: %s", word.start);
            return;
        }
        size_t value = awaiting ? at : at + strlen("-I");
        if (option == 'I' && words->size > value)
            text = take_rest_of_folder(words, value, text);
        buffer_append(words, "", 1);
        if (words->failed)
            return;
        const char *taken = words->data + at;
        awaiting =
            (char)(!awaiting && strlen(taken) == 2 && taken[0] == '-' && strchr("DUI", taken[1])
                       ? taken[1]
                       : 0);
    }
}
