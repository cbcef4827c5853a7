#pragma once

// MIXEL_STATIC is for mixel's own programs, which link its code rather than the DLL.
#if defined(_WIN32) && defined(MIXEL_BUILDING)
#define MIXEL_API __declspec(dllexport)
#elif defined(_WIN32) && defined(MIXEL_STATIC)
#define MIXEL_API
#elif defined(_WIN32)
#define MIXEL_API __declspec(dllimport)
#else
#define MIXEL_API __attribute__((visibility("default")))
#endif
