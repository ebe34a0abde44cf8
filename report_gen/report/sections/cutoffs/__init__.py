"""Does one cut-off treat groups alike?"""
