mixel_tests(model_tests mixel_model)
