"""Files of many records that are no table: references, news articles, chats and XML."""
