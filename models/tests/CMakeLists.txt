tenure_test(model_test model_test.cpp USES tenure_models)
