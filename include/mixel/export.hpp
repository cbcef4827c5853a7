#pragma once

#if defined(_WIN32) && defined(MIXEL_BUILDING)
#define MIXEL_API __declspec(dllexport)
#elif defined(_WIN32)
#define MIXEL_API
#else
#define MIXEL_API __attribute__((visibility("default")))
#endif
