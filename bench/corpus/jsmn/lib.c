#include <jsmn.h>
