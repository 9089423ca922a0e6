find_package(embree 4 REQUIRED)
warpath_add_tests(bvh warpath_bvh embree)
