mixel_tests(image_tests mixel_image)
