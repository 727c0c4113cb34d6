#pragma once
#ifdef TUNING
extern double tune_values[100];
#define TUNE(i, fallback) (tune_values[i] != -999 ? tune_values[i] : (fallback))
#else
#define TUNE(i, fallback) ((void)(i), (fallback))
#endif
