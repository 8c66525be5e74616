tenure_test(model_test judge_test.cpp USES tenure_models)
