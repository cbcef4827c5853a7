// The model's description (src/model/description.hpp), as the defines that a program is built with. Loops
// over classes are unrolled, so that these tables fold to constants.
//
// CHANNELS, TISSUES, COMPONENTS, CLASSES, STATE_AXES   counts; a class is a component or, after those, a pair
// NEIGHBOUR_AXES      1, 2 or 3 for 6, 18 or 26 neighbours
// FIRST(i), SECOND(i) the components of class i; the same, unless it is a pair
// TISSUE_OF(i)        the tissue that component i adds to
// IS_FLAT(i)          whether class i is a flat density
// PRIORS              0 or one of the two below, with PRIOR_MAPS maps
// OWN_PRIOR(i)        the map of class i, or -1 if its prior follows from its components'

#define GIVEN_PRIORS 1
#define ATLAS_PRIORS 2

#define PARTS (COMPONENTS - TISSUES)
#define FOR_EACH_CLASS(i) UNROLLED for (int i = 0; i < CLASSES; ++i)
#define FOR_EACH_AXIS(a) UNROLLED for (int a = 0; a < STATE_AXES; ++a)
