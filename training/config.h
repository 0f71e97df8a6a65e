/* Enough of a configuration for the files of Gnulib that scripts/learn-shipped names. */
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdalign.h>
#include <assert.h>
#define _GL_CONFIG_H_INCLUDED 1
#define _GL_INLINE static inline
#define _GL_EXTERN_INLINE static inline
#define _GL_INLINE_HEADER_BEGIN
#define _GL_INLINE_HEADER_END
#define _GL_ATTRIBUTE_ALLOC_SIZE(arguments)
#define _GL_ATTRIBUTE_CONST
#define _GL_ATTRIBUTE_DEALLOC(function, argument)
#define _GL_ATTRIBUTE_DEALLOC_FREE
#define _GL_ATTRIBUTE_DEPRECATED
#define _GL_ATTRIBUTE_FALLTHROUGH
#define _GL_ATTRIBUTE_MALLOC
#define _GL_ATTRIBUTE_MAYBE_UNUSED
#define _GL_ATTRIBUTE_NODISCARD
#define _GL_ATTRIBUTE_NONNULL(arguments)
#define _GL_ATTRIBUTE_PURE
#define _GL_ATTRIBUTE_RETURNS_NONNULL
#define _GL_UNUSED
#define _GL_CMP(a, b) (((a) > (b)) - ((a) < (b)))
#define FLEXIBLE_ARRAY_MEMBER
